import { Readable, Writable } from "readable-stream";
import { withCallback } from "../conventions.js";
import { Buffer } from "../modules/buffer.js";
import { fileCalls } from "./open-files.js";

interface Options {
  encoding?: string;
  flags?: string;
  fd?: number;
  start?: number;
  end?: number;
  highWaterMark?: number;
  autoClose?: boolean;
}

type Done = (error?: Error | null) => void;

/** The steps that open and close the file under a stream. */
function fileSteps(path: unknown, { fd, flags, autoClose = true }: Options, defaultFlags: string) {
  const file = { fd };
  function construct(this: Readable | Writable, done: Done): void {
    withCallback(fileCalls.open)(file.fd ?? path, flags ?? defaultFlags, (error: Error | null, opened: number) => {
      file.fd = opened;
      done(error);
      if (!error) for (const event of ["open", "ready"]) this.emit(event, opened);
    });
  }
  function destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (file.fd !== undefined && autoClose) fileCalls.close(file.fd);
    done(error);
  }
  return { file, construct, destroy };
}

// These are functions and no classes, since graceful-fs applies them to an object of its own.
export function ReadStream(this: Readable, path: unknown, given: string | Options = {}): void {
  const options = typeof given === "string" ? { encoding: given } : given;
  const { encoding, start, end = Infinity, highWaterMark = 65_536 } = options;
  const { file, ...steps } = fileSteps(path, options, "r");
  function read(size: number): void {
    const offset = (start ?? 0) + stream.bytesRead;
    const chunk = Buffer.alloc(Math.max(0, Math.min(size, end + 1 - offset)));
    const count = fileCalls.read(file.fd as number, chunk, 0, chunk.length, start === undefined ? null : offset);
    stream.bytesRead += count;
    stream.push(count > 0 ? chunk.subarray(0, count) : null);
  }
  Reflect.apply(Readable, this, [{ ...steps, read, highWaterMark, encoding }]);
  const stream = Object.assign(this, { path, bytesRead: 0, close: () => void this.destroy() });
}

export function WriteStream(this: Writable, path: unknown, given: string | Options = {}): void {
  const options = typeof given === "string" ? { encoding: given } : given;
  const { encoding, start } = options;
  const { file, ...steps } = fileSteps(path, options, "w");
  function write(chunk: Buffer, _: string, done: Done): void {
    try {
      const position = start === undefined ? null : start + stream.bytesWritten;
      stream.bytesWritten += fileCalls.write(file.fd as number, chunk, 0, chunk.length, position);
    } catch (error) {
      done(error as Error);
      return;
    }
    done();
  }
  Reflect.apply(Writable, this, [{ ...steps, write, defaultEncoding: encoding }]);
  const stream = Object.assign(this, { path, bytesWritten: 0, close: (done?: () => void) => this.end(done) });
}

Object.setPrototypeOf(ReadStream.prototype, Readable.prototype);
Object.setPrototypeOf(WriteStream.prototype, Writable.prototype);

export const createReadStream = (path: unknown, options?: string | Options): Readable =>
  Reflect.construct(ReadStream, [path, options]);
export const createWriteStream = (path: unknown, options?: string | Options): Writable =>
  Reflect.construct(WriteStream, [path, options]);
