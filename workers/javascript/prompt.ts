import type { HostLink } from "../shared/host-link.js";

type Callable = (...args: unknown[]) => unknown;

/** `prompt()`, and the hook by which rewritten code awaits it. */
export function createPrompt(host: HostLink) {
  function prompt(): string | null {
    if (host.stdin.length > 0 || !host.interactive) return host.stdin.shift() ?? null;
    throw new Error(
      "prompt() cannot wait for an answer here: call it by that name at the top level or directly in an async function",
    );
  }

  async function ask(message: unknown = ""): Promise<[string | null]> {
    if (host.stdin.length > 0 || !host.interactive) return [prompt()];
    return [await host.request({ kind: "input", prompt: String(message) })];
  }

  /** The answer comes in an array, so that a promise from a user's own `prompt` is not awaited for them. */
  function awaitable(callee: Callable): Callable {
    return callee === prompt ? ask : (...args) => [callee(...args)];
  }

  return { prompt, awaitable };
}
