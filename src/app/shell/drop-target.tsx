import { useSignal } from "@preact/signals";
import { Upload } from "lucide";
import { useEffect } from "preact/hooks";
import { attempt } from "../notices/notices.js";
import { fromDrop, receive } from "../transfer/receive.js";
import { Icon } from "../ui/controls.js";

export function DropTarget() {
  const isOver = useSignal(false);
  useEffect(() => {
    const onDrag = (event: DragEvent) => {
      const transfer = event.dataTransfer;
      if (!transfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      isOver.value = event.type === "dragover" || event.relatedTarget !== null;
      if (event.type === "drop") attempt(async () => receive(await fromDrop(transfer)));
    };
    const mounted = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, onDrag, { capture: true, signal: mounted.signal });
    }
    return () => mounted.abort();
  }, []);
  if (!isOver.value) return null;
  return (
    <div class="drop-target">
      <Icon of={Upload} />
      Drop notebooks, files, folders or a zip
    </div>
  );
}
