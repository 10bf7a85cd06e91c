import { signal } from "@preact/signals";
import type * as Monaco from "./monaco.js";

/** Undefined until it has loaded. The page works without it, on plain text areas. */
export const monaco = signal<typeof Monaco>();

export async function loadMonaco(): Promise<void> {
  monaco.value = await import("./monaco.js");
}
