import { Cpu, Plus } from "lucide";
import type { AbortReason, ContextInfo } from "sandtab";
import type { NotebookDocument } from "../notebook/document.js";
import { currentDocument } from "../notebook/library.js";
import { abortLabels, faultsOf } from "../sandbox/faults.js";
import { contexts, health, sandbox } from "../sandbox/sandbox.js";
import { Age, Button, Dot, Empty, LanguageMark } from "../ui/controls.js";
import { confirm } from "../ui/dialog.js";
import { formatDuration } from "../ui/format.js";
import { showNewContextDialog } from "./new-context.js";
import { Facts, Panel } from "./panel.js";

export const contextStates = {
  starting: { label: "starting", tone: "busy" },
  idle: { label: "ready", tone: "ok" },
  running: { label: "running", tone: "busy" },
  waiting_input: { label: "waiting for input", tone: "warning" },
  asleep: { label: "asleep", tone: "off" },
} as const satisfies Record<ContextInfo["state"], unknown>;

export function ContextsPanel() {
  return (
    <Panel title="Contexts" actions={<Button look="outline" icon={Plus} label="New" action={showNewContextDialog} />}>
      {contexts.value.length === 0 && (
        <Empty icon={Cpu}>
          <p>A context holds the variables of running code. A notebook makes its own when it first runs.</p>
        </Empty>
      )}
      <ul class="cards" aria-label="Contexts">
        {contexts.value.map((info) => (
          <ContextCard key={info.id} info={info} notebook={currentDocument.value} />
        ))}
      </ul>
    </Panel>
  );
}

function ContextCard({ info, notebook }: { info: ContextInfo; notebook?: NotebookDocument }) {
  const { id, name, network, abortReason } = info;
  const isInUse = notebook?.entry.value.contextId === id;
  const fits = notebook?.language === info.language && notebook.entry.value.workspace === info.workspace;
  const report = health.value?.contexts.find((it) => it.id === id);
  const [lastAbort, lastFault] = report ? [report.aborts.at(-1), faultsOf(report)[0]] : [];
  const hasMemoryLimit = info.language === "python" && Number.isFinite(info.memoryLimitMb);

  async function stop() {
    const text =
      "Its variables go for good. Files stay, and its notebooks get a new context with the same time and memory limits, and no network.";
    if (await confirm({ title: `Stop “${name}”?`, text, action: "Stop" })) await (await sandbox.getContext(id)).stop();
  }

  return (
    <li class="card" aria-current={isInUse}>
      <div class="card-head">
        <LanguageMark language={info.language} />
        <h3>{name}</h3>
      </div>
      {info.description && <p class="hint">{info.description}</p>}
      <Facts
        of={{
          State: (
            <span class="state">
              <Dot tone={contextStates[info.state].tone} />
              {contextStates[info.state].label}
            </span>
          ),
          "Last use": <Age of={info.lastUsed} />,
          "Last abort": lastAbort ? <Abort {...lastAbort} /> : abortReason && abortLabels[abortReason],
          "Last fault": lastFault && lastFault !== lastAbort && <Abort {...lastFault} />,
          "Time limit": Number.isFinite(info.timeoutMs) && formatDuration(info.timeoutMs),
          "Memory limit": hasMemoryLimit && `${info.memoryLimitMb} MB`,
          Network: network === "*" ? "any site" : network.join(", ") || "none",
        }}
      />
      <div class="card-actions">
        {isInUse && <span class="hint">Runs this notebook</span>}
        {fits && !isInUse && (
          <Button look="outline" label="Use in this notebook" action={() => notebook.update({ contextId: id })} />
        )}
        <Button look="outline" label="Stop" aria-label={`Stop ${name}`} action={stop} />
      </div>
    </li>
  );
}

function Abort({ reason, at }: { reason: AbortReason; at: string }) {
  return (
    <>
      {abortLabels[reason]}, <Age of={at} />
    </>
  );
}
