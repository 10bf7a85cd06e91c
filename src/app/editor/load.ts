import { signal } from "@preact/signals";

/** Undefined until it has loaded. The page works without it, on plain text areas. */
export const monaco = signal<typeof import("./monaco.js")>();

export async function loadMonaco(): Promise<void> {
  monaco.value = await import("./monaco.js");
}
