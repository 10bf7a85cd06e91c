import { connectSandbox, createSandbox, deleteRemoteSandbox, deleteSandbox } from "sandtab";
import { afterAll, expect, inject, onTestFinished } from "vitest";

// Another origin of the same site: a browser may refuse storage to a frame from another site.
const embedUrl = Object.assign(new URL("embed.html", inject("siteUrl")), { hostname: location.hostname });

/** The client under test: the remote one in the project "remote", where it stores by default as the local one does. */
export const client = inject("remote")
  ? {
      open: (options) => connectSandbox(embedUrl, { persist: true, ...options }),
      erase: (name) => deleteRemoteSandbox(embedUrl, name),
    }
  : { open: createSandbox, erase: deleteSandbox };

/**
 * A sandbox of its own on the test packages. `cleanUp` is given the function that closes and erases it. It learns only
 * if told to, since work in idle time would make a test depend on how long it takes.
 */
export async function openSandbox(options = {}, cleanUp = onTestFinished) {
  const name = options.name ?? `test-${crypto.randomUUID()}`;
  const sandbox = await client.open({ packagesUrl: inject("packagesUrl"), learn: false, ...options, name });
  cleanUp(async () => {
    await sandbox.close();
    await client.erase(name);
  });
  return Object.assign(sandbox, { testName: name });
}

/**
 * One sandbox for a whole file, so that Python boots from scratch once. Call it at the top level. `context()` makes a
 * context in a workspace of its own, which is stopped when the test ends.
 */
export async function sharedSandbox(options = {}) {
  const sandbox = await openSandbox(options, afterAll);
  async function context(language = "python", more = {}) {
    const workspace = more.workspace ?? crypto.randomUUID();
    const made = await sandbox.createContext({ name: "test", language, ...more, workspace });
    onTestFinished(() => made[Symbol.asyncDispose]());
    return Object.assign(made, { workspace, files: sandbox.files(workspace) });
  }
  return { sandbox, context };
}

/** JavaScript that no engine can interrupt: a WebAssembly module whose start function is `(loop (br 0))`. */
export const UNSTOPPABLE = `new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.of(
  0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 8, 1, 0, 10, 9, 1, 7, 0, 3, 64, 12, 0, 11, 11)))`;

/** Runs code that must succeed, and gives its result text. */
export async function evaluate(context, code, options) {
  const result = await context.run(code, options);
  expect(result.success, result.stderr).toBe(true);
  return result.result;
}
