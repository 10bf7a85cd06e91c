import type { Sandbox, SandboxOptions } from "../protocol/api.js";
import type { EmbedTarget } from "./embed-frame.js";

/**
 * The same Sandbox, hosted by embed.html on any origin. Given a URL, it adds a hidden iframe.
 * Its storage and caches are kept apart for each parent origin; `persist` is false unless asked for.
 */
export async function connectSandbox(target: EmbedTarget, options?: SandboxOptions): Promise<Sandbox> {
  return (await import("./client.js")).open(target, options);
}

/** Erases all that embed.html has stored for this page's origin under that name. */
export async function deleteRemoteSandbox(target: EmbedTarget, name: string): Promise<void> {
  return (await import("./client.js")).erase(target, name);
}
