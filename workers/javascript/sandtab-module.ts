import { SandboxError } from "../../src/protocol/errors.js";
import type { Files } from "../../src/protocol/files.js";
import { limits } from "../../src/protocol/limits.js";
import type { HostLink } from "../shared/host-link.js";
import { createDisplay, type GuestOutputs, Markup } from "./display.js";
import { Field, Form, UI } from "./forms.js";
import type { Listeners, Subscription } from "./listeners.js";
import { tools } from "./tools.js";

/** JSON text for the host, within the limit. Undefined when the value has none. */
export function toJson(value: unknown, what: string): string | undefined {
  const json = JSON.stringify(value) as string | undefined;
  if (json && json.length > limits.jsonChars) {
    throw new RangeError(`${what} is over ${limits.jsonChars} characters of JSON`);
  }
  return json;
}

// Declared as functions so that `new` works too.
function HTML(text: unknown): Markup {
  return new Markup("text/html", String(text));
}

function Markdown(text: unknown): Markup {
  return new Markup("text/markdown", String(text));
}

/** The exports of the module "sandtab". `beforeEffect` throws when the guest may not act outside the worker. */
export function createSandtabModule(
  host: HostLink,
  output: GuestOutputs,
  listeners: Listeners,
  files: Files,
  beforeEffect: () => void,
) {
  async function call(name: string, args: unknown = {}): Promise<unknown> {
    if (typeof name !== "string") throw new TypeError("call: the name of the function must be a string");
    beforeEffect();
    const argsJson = toJson(args, `The argument of ${name}`) ?? "null";
    return JSON.parse(await host.request({ kind: "call", name, argsJson }));
  }

  function on(topic: string, listener: Subscription["listener"]): () => void {
    if (typeof topic !== "string") throw new TypeError("on: the topic must be a string");
    if (typeof listener !== "function") throw new TypeError("on: the listener must be a function");
    return listeners.add(topic, listener);
  }

  function send(topic: string, data: unknown = null, buffers: Uint8Array[] = []): void {
    if (typeof topic !== "string") throw new TypeError("send: the topic must be a string");
    if (!Array.isArray(buffers) || !buffers.every((it) => it instanceof Uint8Array)) {
      throw new TypeError("send: the buffers must be an array of Uint8Array");
    }
    beforeEffect();
    const json = JSON.stringify(data) as string | undefined;
    if (json === undefined) throw new TypeError(`send: the data must be JSON, not a ${typeof data}`);
    // The copies keep the bytes as they are now, although the message may wait in a batch.
    host.send({ topic, json, buffers: buffers.map((it) => new Uint8Array(it)) });
  }

  const exports = { UI, Field, HTML, Markdown, display: createDisplay(output), call, on, send, files, tools };
  // The bundler shortens names.
  for (const [name, value] of Object.entries({ ...exports, Markup, Form, SandboxError })) {
    if (typeof value === "function") Object.defineProperty(value, "name", { value: name });
  }
  return exports;
}
