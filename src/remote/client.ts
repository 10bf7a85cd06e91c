import { freeWhenCollected } from "../async/finalize.js";
import { createGuard } from "../async/guard.js";
import { ignore } from "../async/signals.js";
import { attachSchema } from "../context/options.js";
import { Grants } from "../functions/grants.js";
import { profileOf } from "../functions/profile.js";
import { checkEnvironment } from "../isolation/page-policy.js";
import type { Sandbox, SandboxOptions } from "../protocol/api.js";
import { deleteCallMarks } from "../protocol/call-marks.js";
import { hasCode, SandboxError } from "../protocol/errors.js";
import { limits } from "../protocol/limits.js";
import { Connection } from "./connection.js";
import { OfferedUrls } from "./downloads.js";
import type { EmbedTarget } from "./embed-frame.js";
import { remoteSandbox } from "./remote-sandbox.js";
import { pack } from "./stand-ins.js";

const closed = () => new SandboxError("SANDBOX_CLOSED", "The sandbox is closed");

export async function open(target: EmbedTarget, options: SandboxOptions | undefined): Promise<Sandbox> {
  checkEnvironment();
  const urls = new OfferedUrls();
  // The sandbox's functions stay here, and go to the embed with each handle.
  const functions = attachSchema.safeParse(options).data?.functions;
  const grants = new Grants(functions);
  const offer = await grants.offer();
  const args = pack([urls.offer(functions ? withoutFunctions(options) : options)]).packed;
  const connection = await Connection.open(target, urls.download.bind(urls));
  try {
    await connection.call({ to: "open", args });
  } catch (error) {
    connection.end(closed());
    throw error;
  }
  const closing = new AbortController();
  const close = closer(connection, closing);
  // Every handle holds the guard, so it is collected only when all of them are.
  const guard = createGuard(closing.signal);
  const onClosed = freeWhenCollected(guard, "sandbox", close);
  const { indexes, name, persist, network = [], memoryLimitMb = limits.defaultMemoryMb } = options ?? {};
  const settings = { indexes, name, persist };
  const profile = profileOf({ network, memoryLimitMb }, settings, offer);
  return remoteSandbox({ connection, guard, urls, grants, settings }, profile, () => {
    onClosed();
    return close();
  });
}

export async function erase(target: EmbedTarget, name: string): Promise<void> {
  checkEnvironment();
  const connection = await Connection.open(target, ignore);
  try {
    await connection.call({ to: "delete", args: pack([name]).packed });
    await deleteCallMarks(name);
  } finally {
    connection.end(closed());
  }
}

function withoutFunctions({ functions: _, ...rest }: SandboxOptions = {}): SandboxOptions {
  return rest;
}

/** Made apart from the guard, which a closure of the same scope would keep alive. */
function closer(connection: Connection, closing: AbortController): () => Promise<void> {
  let done: Promise<void> | undefined;
  const shutDown = async () => {
    closing.abort(closed());
    try {
      await connection.call({ to: "sandbox", method: "close", args: pack([]).packed });
    } catch (error) {
      // A frame that is gone holds nothing more to free.
      if (!hasCode(error, "CONNECTION_FAILED")) throw error;
    } finally {
      connection.end(closed());
    }
  };
  return () => {
    done ??= shutDown();
    return done;
  };
}
