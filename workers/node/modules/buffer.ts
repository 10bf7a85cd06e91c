import * as library from "buffer";

export const { Buffer } = library;
export type Buffer = library.Buffer;
export default { ...library, Buffer, Blob, File, atob, btoa, constants: { MAX_LENGTH: library.kMaxLength } };

// The library lacks the encoding "base64url", although its "base64" reads both alphabets.
const isUrlSafe = (encoding: unknown) => typeof encoding === "string" && encoding.toLowerCase() === "base64url";

function readUrlSafe(holder: object, name: string): void {
  const apply = (method: () => unknown, self: unknown, args: unknown[]) => {
    const isEncoding = (index: number) => index > 0 || name === "isEncoding";
    const known = args.map((it, index) => (isEncoding(index) && isUrlSafe(it) ? "base64" : it));
    return Reflect.apply(method, self, known);
  };
  Reflect.set(holder, name, new Proxy(Reflect.get(holder, name), { apply }));
}

for (const name of ["from", "byteLength", "isEncoding"]) readUrlSafe(Buffer, name);
readUrlSafe(Buffer.prototype, "write");

const encode = Buffer.prototype.toString;
Buffer.prototype.toString = function (this: Buffer, encoding?: string, ...range: number[]): string {
  if (!isUrlSafe(encoding)) return encode.call(this, encoding as never, ...range);
  const text: string = encode.call(this, "base64", ...range);
  return text.replaceAll("+", "-").replaceAll("/", "_").replace(/=+$/, "");
};
