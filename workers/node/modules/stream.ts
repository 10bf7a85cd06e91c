import { Readable, Stream, Writable } from "readable-stream";
import { Buffer } from "./buffer.js";

// The library leaves out the bridges to the web's streams.
Object.assign(Readable, {
  fromWeb: (stream: AsyncIterable<unknown>, options = {}) => Readable.from(stream, { objectMode: false, ...options }),
  toWeb(stream: Readable): ReadableStream {
    const chunks = stream[Symbol.asyncIterator]();
    return new ReadableStream({
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: () => void stream.destroy(),
    });
  },
});

async function buffer(stream: AsyncIterable<string | Uint8Array>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of stream) chunks.push(Buffer.from(chunk as string));
  return Buffer.concat(chunks);
}

const text = async (stream: AsyncIterable<string | Uint8Array>) => (await buffer(stream)).toString();

export const consumers = {
  buffer,
  text,
  json: async (stream: AsyncIterable<string>) => JSON.parse(await text(stream)),
  arrayBuffer: async (stream: AsyncIterable<string>) => new Uint8Array(await buffer(stream)).buffer,
  blob: async (stream: AsyncIterable<string>) => new Blob([new Uint8Array(await buffer(stream))]),
};

export default Object.assign(Stream, { Readable, Writable }) as typeof Stream & { promises: object };
