import type { Services } from "../../shared/engine.js";
import { reopen } from "../pyodide/descriptors.js";
import type { FileSystem } from "../pyodide/file-system.js";
import type { Stream } from "../pyodide/types.js";

const READ_ONLY = 0;
const WRITE_ONLY = 1;

/** Connects descriptors 0, 1 and 2 to the run, below Python, so that `os.write` and C code are heard too. */
export function connectStandardStreams(files: FileSystem, { output, host }: Services): void {
  const open = (stream: Stream) => {
    stream.seekable = false;
  };

  let lines = host.stdin;
  let unread = new Uint8Array();
  files.makeDevice("stdin", {
    open,
    // A line at a time, so that no buffer takes input that the run will not use.
    read(_stream, heap, offset, length) {
      if (lines !== host.stdin) unread = new Uint8Array();
      lines = host.stdin;
      if (unread.length === 0 && lines.length > 0) unread = new TextEncoder().encode(`${lines.shift()}\n`);
      const piece = unread.subarray(0, length);
      unread = unread.subarray(piece.length);
      heap.set(piece, offset);
      return piece.length;
    },
  });

  for (const name of ["stdout", "stderr"] as const) {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    files.makeDevice(name, {
      open,
      write(_stream, heap, offset, length) {
        output.write(name, decoder.decode(heap.subarray(offset, offset + length), { stream: true }));
        return length;
      },
    });
  }

  for (const [fd, path] of ["dev/stdin", "dev/stdout", "dev/stderr"].entries()) {
    const flags = fd === 0 ? READ_ONLY : WRITE_ONLY;
    reopen(files, { fds: [fd], flags, position: 0, inode: 0, path }, files.find(path));
  }
}
