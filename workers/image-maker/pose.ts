import type { Endpoint } from "comlink";

type Part = string | ArrayBuffer | ArrayBufferView<ArrayBuffer> | ReadableBlob;

/** Node has no way to read a Blob without waiting, so this one keeps its bytes at hand. */
class ReadableBlob extends Blob {
  readonly content: Uint8Array<ArrayBuffer>;

  constructor(parts: Part[] = []) {
    const pieces = parts.map(bytesOf);
    const content = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
    let at = 0;
    for (const piece of pieces) {
      content.set(piece, at);
      at += piece.length;
    }
    super([content]);
    this.content = content;
  }

  override slice(start?: number, end?: number): Blob {
    return new ReadableBlob([this.content.subarray(start, end)]);
  }
}

function bytesOf(part: Part): Uint8Array {
  if (typeof part === "string") return new TextEncoder().encode(part);
  if (part instanceof ReadableBlob) return part.content;
  return ArrayBuffer.isView(part)
    ? new Uint8Array(part.buffer, part.byteOffset, part.byteLength)
    : new Uint8Array(part);
}

/** One end of a channel that copies nothing, since a copy of a `ReadableBlob` is a plain one. */
class Port extends EventTarget {
  other!: Port;

  postMessage(data: unknown): void {
    queueMicrotask(() => this.other.dispatchEvent(Object.assign(new Event("message"), { data })));
  }
}

/** Makes this realm pass for a browser's worker, runs the worker's script in it, and gives the host's end of its port. */
export function poseAsWorker(script: string): Endpoint {
  const events = new EventTarget();
  const globals = {
    process: undefined,
    require: undefined,
    self: globalThis,
    WorkerGlobalScope: class {},
    navigator: { userAgent: "Sandtab", language: "en-US", hardwareConcurrency: 1 },
    addEventListener: events.addEventListener.bind(events),
    Blob: ReadableBlob,
    FileReaderSync: class {
      readAsArrayBuffer = ({ content }: ReadableBlob) => content.buffer.slice(0);
    },
    Response: class {
      constructor(readonly blob: ReadableBlob) {}
    },
  };
  for (const [name, value] of Object.entries(globals)) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
  Object.assign(WebAssembly, {
    compileStreaming: ({ blob }: { blob: ReadableBlob }) => WebAssembly.compile(blob.content),
    // Python is set up as for a browser with JSPI, on any release of Node. Importing has no need to suspend.
    promising:
      (call: (...args: unknown[]) => unknown) =>
      async (...args: unknown[]) =>
        call(...args),
    Suspending: new Proxy(Object, { construct: () => refuseToSuspend }),
  });

  new Function(script)();
  const [ours, theirs] = [new Port(), new Port()];
  [ours.other, theirs.other] = [theirs, ours];
  events.dispatchEvent(Object.assign(new Event("message"), { ports: [theirs] }));
  return ours;
}

function refuseToSuspend(): never {
  throw new Error("a package waits for something as it is imported");
}
