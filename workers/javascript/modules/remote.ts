import { settle } from "../event-loop.js";
import type { Exports } from "./record.js";

/** Origins that the frame's policy has refused. The worker is not told the policy, only of its violations. */
const refused = new Set<string>();
addEventListener("securitypolicyviolation", (event) => {
  const origin = URL.parse((event as SecurityPolicyViolationEvent).blockedURI)?.origin;
  if (origin) refused.add(origin);
});

/** Imports by URL, with the browser's own loader. */
export async function importRemote(url: string, options?: ImportCallOptions): Promise<Exports> {
  try {
    return await import(url, options);
  } catch (error) {
    const { origin, protocol } = new URL(url);
    const failedToLoad = error instanceof TypeError && /dynamically imported module|module script/.test(error.message);
    if (!failedToLoad || !protocol.startsWith("http")) throw error;
    await settle();
    const why = refused.has(origin)
      ? `the origin ${origin} is not in \`network\``
      : "it or one of its imports could not be fetched, lacks CORS headers, or has an origin that is not in `network`";
    throw new TypeError(`Cannot import ${url}: ${why}`);
  }
}
