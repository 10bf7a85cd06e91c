import { messageOf, SandboxError } from "../protocol/errors.js";

/** For a download that failed. `what` starts the sentence. */
export function unavailable(what: string, cause: unknown): never {
  const advice = "Check the connection and try again; prefetch() stores packages for use offline.";
  throw new SandboxError("PACKAGE_UNAVAILABLE", `${what} could not be loaded: ${messageOf(cause)}. ${advice}`, {
    cause,
  });
}
