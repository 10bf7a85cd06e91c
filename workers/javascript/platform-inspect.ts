import { inspect } from "node-inspect-extracted";

type Contents = (value: never) => unknown;

const pick =
  (...keys: string[]) =>
  (value: object) =>
    Object.fromEntries(keys.map((key) => [key, Reflect.get(value, key)]));

/** What to print for each web class. Their state is behind getters, so they would otherwise print as empty. */
const CONTENTS: Record<string, Contents> = {
  Blob: pick("size", "type"),
  File: pick("name", "size", "type"),
  Request: pick("method", "url", "headers"),
  Response: pick("status", "statusText", "ok", "url", "headers", "bodyUsed"),
  Headers: (headers: Headers) => Object.fromEntries(headers),
  URLSearchParams: (params: URLSearchParams) => [...params],
};

/** Teaches `inspect` about the objects that Node's would see into. */
export function installPlatformInspect(): void {
  const teach = (prototype: object, value: (this: never, depth: number, options: object) => unknown) =>
    Object.defineProperty(prototype, inspect.custom, { value, writable: true, configurable: true });

  for (const [name, contents] of Object.entries(CONTENTS)) {
    const { prototype } = Reflect.get(globalThis, name);
    teach(prototype, function (depth, options) {
      if (this === prototype) return this;
      return depth < 0 ? `[${name}]` : `${name} ${inspect(contents(this), { ...options, depth })}`;
    });
  }
}
