import { useSignal } from "@preact/signals";
import { Undo2 } from "lucide";
import { useEffect } from "preact/hooks";
import type { Example } from "../examples/index.js";
import { notebooks } from "../notebook/library.js";
import { notify } from "../notices/notices.js";
import { sandbox } from "../sandbox/sandbox.js";
import { saveEverything } from "../saving/unsaved-work.js";
import { coalesce } from "../storage/coalesce.js";
import { Button, Icon } from "../ui/controls.js";
import { Row } from "./panel.js";

export function ExampleList({ of }: { of: Example[] }) {
  return (
    <>
      <h3>Examples</h3>
      <ul aria-label="Examples">
        {of.map((example) => (
          <ExampleRow key={example.name} {...example} />
        ))}
      </ul>
    </>
  );
}

function ExampleRow({ name, summary, icon, copy }: Example) {
  const isEdited = useSignal(false);
  useEffect(() => {
    const check = coalesce(async () => {
      // A copy that cannot be read cannot be kept aside either, so it is not offered for restoring.
      isEdited.value = await copy.isEdited().catch(() => false);
    });
    const subscriptions = [notebooks.subscribe(check), sandbox.on("files", check)];
    return () => {
      for (const unsubscribe of subscriptions) unsubscribe();
    };
  }, []);

  async function restore() {
    if (!isEdited.value) return;
    isEdited.value = false;
    await saveEverything();
    const kept = await copy.restore();
    await copy.open();
    notify({ text: `The original is back. Your version is now “${kept}”.` });
  }

  return (
    <Row lead={<Icon of={icon} />} name={name} detail={isEdited.value ? "Edited by you" : summary} onOpen={copy.open}>
      {isEdited.value && <Button icon={Undo2} label="Restore" title="Restore the original" action={restore} />}
    </Row>
  );
}
