import { effect } from "@preact/signals";
import { attempt } from "../notices/notices.js";
import { sandbox } from "../sandbox/sandbox.js";
import { webMcp } from "../settings/settings.js";

export const browserHasWebMcp = () => "modelContext" in document;

/** Offers the sandbox's tools to the browser's agent for as long as the switch is on. */
export function followWebMcpSwitch(): void {
  effect(() => {
    if (webMcp.value === "off" || !browserHasWebMcp()) return;
    const switchedOff = new AbortController();
    attempt(async () => {
      const { registerWebMcp } = await import("sandtab/mcp");
      await registerWebMcp(sandbox, { signal: switchedOff.signal });
    });
    return () => switchedOff.abort();
  });
}
