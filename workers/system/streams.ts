// The standard streams that a context makes for the commands that it starts.

import type { StreamName } from "../../src/protocol/outputs.js";
import type { Outputs } from "../shared/outputs.js";
import { type Handle, NULL_HANDLE, type System } from "./calls.js";

export function newHandle(): Handle {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** A handle to read that holds these bytes and no more. */
export function handleWith(system: System, bytes: Uint8Array | undefined): Handle {
  if (!bytes) return NULL_HANDLE;
  const [read, write] = [newHandle(), newHandle()];
  system.tell("pipe", read, write, false);
  system.tell("write", write, bytes);
  system.tell("close", write);
  return read;
}

/** A handle to read that asks for a line only when a reader waits for one. */
export function askingHandle(system: System, ask: () => Promise<string | null>): Handle {
  const [read, write] = [newHandle(), newHandle()];
  system.tell("pipe", read, write, false);
  async function feed(): Promise<void> {
    while (await system.ask("wanted", write)) {
      const line = await ask();
      if (line === null) return;
      system.tell("write", write, new TextEncoder().encode(`${line}\n`));
    }
  }
  const close = () => system.tell("close", write);
  feed().then(close, close);
  return read;
}

/** What a process prints belongs to the run that started it, whichever is under way. */
export function printerTo(
  output: Pick<Outputs, "write">,
  name: StreamName,
  runId: number,
): (bytes: Uint8Array) => void {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return (bytes) => {
    const text = decoder.decode(bytes, { stream: bytes.length > 0 });
    if (text) output.write(name, text, runId);
  };
}
