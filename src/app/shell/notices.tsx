import { X } from "lucide";
import { dismiss, notices } from "../notices/notices.js";
import { Button } from "../ui/controls.js";

export function Notices() {
  return (
    <section class="notices" aria-label="Notices" aria-live="polite">
      {notices.value.map((notice) => (
        <div key={notice.text} class={`notice ${notice.isError ? "error" : ""}`}>
          <p>{notice.text}</p>
          {notice.action && (
            <Button
              label={notice.action.label}
              action={() => {
                dismiss(notice);
                notice.action?.run();
              }}
            />
          )}
          <Button look="icon" icon={X} label="Dismiss" action={() => dismiss(notice)} />
        </div>
      ))}
    </section>
  );
}
