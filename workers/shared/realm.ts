import { explainFetchFailures } from "./network.js";

/** Smooths over the ways in which a sandboxed worker differs from the realm that ordinary code expects. */
export function prepareRealm(): void {
  // Chromium's blob: worker is not a secure context, and so lacks it.
  crypto.randomUUID ??= randomUUID;
  explainFetchFailures();
  // It would end the worker with no event, and the run would hang until its timeout.
  self.close = () => {
    throw new Error("close() is not available: stop the context from the page instead");
  };
}

function randomUUID(): ReturnType<Crypto["randomUUID"]> {
  const digits = crypto.getRandomValues(new Uint8Array(32));
  const hex = (from: number, to: number) =>
    Array.from(digits.subarray(from, to), (n) => (n & 15).toString(16)).join("");
  const variant = "89ab".charAt((digits[16] ?? 0) & 3);
  return `${hex(0, 8)}-${hex(8, 12)}-4${hex(13, 16)}-${variant}${hex(17, 20)}-${hex(20, 32)}`;
}
