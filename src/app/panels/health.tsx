import { CircleCheck, TriangleAlert } from "lucide";
import { useEffect } from "preact/hooks";
import type { Health } from "sandtab";
import { contexts, health, refreshHealth } from "../sandbox/sandbox.js";
import { Age, Banner, useNow } from "../ui/controls.js";
import { formatDuration } from "../ui/format.js";
import { abortLabels } from "./contexts.js";
import { Facts, Panel } from "./panel.js";

const SHOWN_ABORTS = 3;

const nameOf = (id: string) => contexts.value.find((it) => it.id === id)?.name ?? "Session";

export function HealthPanel() {
  useEffect(() => void refreshHealth(), [useNow(5000)]);
  const report = health.value;
  return (
    <Panel title="Health">
      {report?.status === "ok" && (
        <Banner icon={CircleCheck}>
          <strong>All is well.</strong> Alerts come only from crashes, time limits and memory limits.
        </Banner>
      )}
      {report?.alerts.map(({ level, contextId, message }) => (
        <Banner key={contextId + message} icon={TriangleAlert} tone={level === "warning" ? "warning" : "error"}>
          <strong>{nameOf(contextId)}:</strong> {message}
        </Banner>
      ))}
      <ul class="cards">
        {report?.contexts.map((context) => (
          <ContextHealth key={context.id} {...context} />
        ))}
      </ul>
    </Panel>
  );
}

function ContextHealth({ id, memoryMb, abortsLastHour, recoveryMs, aborts }: Health["contexts"][number]) {
  return (
    <li class="card">
      <h3>{nameOf(id)}</h3>
      <Facts
        of={{
          Memory: memoryMb !== null && `${Math.round(memoryMb)} MB`,
          "Faults this hour": String(abortsLastHour),
          "Last recovery": recoveryMs !== null && formatDuration(recoveryMs),
        }}
      />
      {aborts
        .slice(-SHOWN_ABORTS)
        .reverse()
        .map(({ at, reason, message }) => (
          <p key={at} class="hint abort">
            {abortLabels[reason]}, <Age of={at} />: {message}
          </p>
        ))}
    </li>
  );
}
