import { SandboxError } from "../protocol/errors.js";

export function checkEnvironment(): void {
  if (typeof document === "undefined")
    throw new SandboxError("UNSUPPORTED_ENVIRONMENT", "Sandtab runs in a browser page, not in a worker or on a server");
  if (!isSecureContext)
    throw new SandboxError(
      "UNSUPPORTED_ENVIRONMENT",
      "Sandtab needs a secure context: serve the page over HTTPS or from localhost",
    );
}
