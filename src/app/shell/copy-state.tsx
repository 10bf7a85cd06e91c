import { useSignal } from "@preact/signals";
import { Download } from "lucide";
import { lacksOutsideCopy } from "../saving/outside-copy.js";
import { exportEverything } from "../transfer/backup.js";
import { Button } from "../ui/controls.js";

export function CopyState() {
  const isBusy = useSignal(false);
  async function copy() {
    isBusy.value = true;
    await exportEverything().finally(() => {
      isBusy.value = false;
    });
  }
  if (!lacksOutsideCopy.value) return null;
  return (
    <Button
      icon={Download}
      label="No copy outside this browser"
      title="The browser may clear its storage. Press to download your notebooks and files as a zip."
      data-warning
      disabled={isBusy.value}
      action={copy}
    />
  );
}
