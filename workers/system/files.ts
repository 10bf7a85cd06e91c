// The file interface that each engine supplies to the system. Paths are absolute, and a failure is a `SystemError`.

/** As in `fopen`. "wx" fails if the name is taken, and "rw" makes a missing file and keeps an existing one's bytes. */
export type OpenMode = "r" | "w" | "wx" | "a" | "rw";

export interface FileInfo {
  /** The type and the permissions, as in `stat`. */
  mode: number;
  size: number;
  /** In milliseconds since 1970. */
  mtime: number;
  ino: number;
  /** A file of the workspace has a name for its contents, which changes with each write, whatever its time says. */
  version?: string;
}

/** An open file, which stays the same one if it is renamed or removed. */
export interface OpenFile {
  /** Gives a copy, which is empty at the end of the file. */
  read(position: number, length: number): Uint8Array;
  /** With no position, it appends. */
  write(bytes: Uint8Array, position?: number): void;
  size(): number;
  close(): void;
}

export interface HostFiles {
  open(path: string, mode: OpenMode): OpenFile;
  stat(path: string, follow: boolean): FileInfo;
  list(path: string): [name: string, info: FileInfo][];
  makeFolder(path: string): void;
  remove(path: string): void;
  rename(path: string, to: string): void;
  symlink(target: string, path: string): void;
  readlink(path: string): string;
  realpath(path: string): string;
  chmod(path: string, mode: number): void;
  truncate(path: string, size: number): void;
  touch(path: string, mtime: number): void;
}

export const fileTypes = { pipe: 0o10000, device: 0o20000, folder: 0o40000, file: 0o100000, link: 0o120000 } as const;
export const [TYPE_BITS, PERMISSION_BITS] = [0o170000, 0o7777];

export const isFile = ({ mode }: FileInfo): boolean => (mode & TYPE_BITS) === fileTypes.file;
export const isFolder = ({ mode }: FileInfo): boolean => (mode & TYPE_BITS) === fileTypes.folder;
export const isLink = ({ mode }: FileInfo): boolean => (mode & TYPE_BITS) === fileTypes.link;

/** Each open file gets a number, so that the calls can cross to another worker. */
export interface FileCalls extends Omit<HostFiles, "open"> {
  openFile(path: string, mode: OpenMode): number;
  readFile(file: number, position: number, length: number): Uint8Array;
  writeFile(file: number, bytes: Uint8Array, position?: number): void;
  fileSize(file: number): number;
  closeFile(file: number): void;
}

/** `opened` holds the files that are open, so that whoever made the calls can be cleaned up after. */
export function fileCalls({ open, ...rest }: HostFiles, opened = new Map<number, OpenFile>()): FileCalls {
  let last = 0;
  const at = (file: number) => opened.get(file) as OpenFile;
  return {
    ...rest,
    openFile(path, mode) {
      opened.set(++last, open(path, mode));
      return last;
    },
    readFile: (file, position, length) => at(file).read(position, length),
    writeFile: (file, bytes, position) => at(file).write(bytes, position),
    fileSize: (file) => at(file).size(),
    closeFile(file) {
      at(file).close();
      opened.delete(file);
    },
  };
}

export function isFolderAt(files: HostFiles, path: string): boolean {
  try {
    return isFolder(files.stat(path, true));
  } catch {
    return false;
  }
}
