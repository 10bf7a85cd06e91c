import { DownloadError } from "../packages/download.js";
import { messageOf, SandboxError } from "../protocol/errors.js";

/** Whether a package could not be had for a reason that may pass, as when the connection is down. */
export function isOutage(error: unknown): boolean {
  if (error instanceof DownloadError) return error.reason !== 404 && error.reason !== 410;
  if (!(error instanceof SandboxError) || error.cause === undefined) return false;
  // Any other cause is such as a script of ours that was not fetched, or a proxy's page in the place of a file.
  const isKnown = error.cause instanceof DownloadError || error.cause instanceof SandboxError;
  return !isKnown || isOutage(error.cause);
}

/** Waking fails with this, and the old checkpoint stays for another try. */
export function putOff(cause: unknown): SandboxError {
  const advice = "They are kept for the next try. Restart the context to go on without them.";
  const message = `The context's variables need a download before they can be carried over from another version of Sandtab. ${messageOf(cause)} ${advice}`;
  return new SandboxError("PACKAGE_UNAVAILABLE", message, { cause });
}
