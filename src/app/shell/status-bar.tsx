import { Check, CloudCheck, CloudOff, SquareTerminal } from "lucide";
import { isReading } from "../navigation/route.js";
import { documents } from "../notebook/library.js";
import { applyUpdate, isReadyOffline, offlineProblem } from "../offline/offline.js";
import { progress } from "../sandbox/sandbox.js";
import { isUnsaved, saveEverything } from "../saving/unsaved-work.js";
import { showsTerminal, toggleTerminal } from "../terminal/opening.js";
import { Button, Dot, Icon, Progress } from "../ui/controls.js";
import { CopyState } from "./copy-state.js";

export function StatusBar() {
  async function update() {
    await saveEverything();
    // Variables may not outlive an update anyway, so failing to store them does not hold it up.
    await Promise.allSettled([...documents.value.values()].map((open) => open.save()));
    applyUpdate.value?.();
  }
  const offline = isReadyOffline.value
    ? "Ready offline"
    : offlineProblem.value
      ? "Needs a connection"
      : "Preparing for offline";
  return (
    <footer class="status-bar">
      {!isReading.value && (
        <Button
          id="terminal-toggle"
          look="collapsing"
          icon={SquareTerminal}
          label="Terminal"
          keys="Ctrl+`"
          aria-expanded={showsTerminal.value}
          action={toggleTerminal}
        />
      )}
      <span class="status-main">
        {progress.value ? (
          <Progress {...progress.value} />
        ) : (
          <span class="motto">Runs in this tab. Nothing is uploaded.</span>
        )}
      </span>
      {applyUpdate.value && <Button look="primary" label="New version: reload" action={update} />}
      <CopyState />
      <span class="state">
        {isUnsaved.value ? <Dot tone="off" /> : <Icon of={Check} />}
        {isUnsaved.value ? "Saving" : "Saved"}
      </span>
      <span class="state" role="status" title={isReadyOffline.value ? undefined : offlineProblem.value}>
        <Icon of={isReadyOffline.value ? CloudCheck : CloudOff} />
        <span>{offline}</span>
      </span>
    </footer>
  );
}
