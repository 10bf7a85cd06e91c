import type { SandboxEvents } from "sandtab";
import { formatBytes } from "./format.js";

export function Progress({ label, loaded, total }: SandboxEvents["progress"]) {
  return (
    <span class="progress">
      <progress aria-label={`Loading ${label}`} max={total} value={total ? loaded : undefined} />
      Loading {label} · {formatBytes(loaded)}
      {total ? ` of ${formatBytes(total)}` : ""}
    </span>
  );
}
