import { attempt } from "../notices/notices.js";
import { sandbox } from "../sandbox/sandbox.js";
import { updateEntry } from "../storage/notebooks.js";
import { documents, notebooks } from "./library.js";

/** A stopped context leaves no record, so its notebooks note its limits, for the context that will replace it. */
export function keepLimitsOfStoppedContexts(): void {
  sandbox.on("context", ({ id, status, timeoutMs, memoryLimitMb }) => {
    if (status !== "stopped") return;
    const changes = { stoppedContext: { id, timeoutMs, memoryLimitMb } };
    for (const entry of notebooks.value.filter((it) => it.contextId === id)) {
      attempt(() => documents.value.get(entry.id)?.update(changes) ?? updateEntry(entry.id, changes));
    }
  });
}
