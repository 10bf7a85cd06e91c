import { ClipboardList } from "lucide";
import type { Session } from "sandtab";
import { calculations } from "../examples/index.js";
import { navigate, route } from "../navigation/route.js";
import { baseName } from "../notebook/names.js";
import { sessions } from "../sessions/sessions.js";
import { Dot, Empty } from "../ui/controls.js";
import { count } from "../ui/format.js";
import { ExampleList } from "./examples.js";
import { Panel, Row } from "./panel.js";

export const sessionStatuses = {
  running: { label: "Running", tone: "busy" },
  waiting_input: { label: "Waiting for you", tone: "warning" },
  completed: { label: "Completed", tone: "ok" },
  error: { label: "Failed", tone: "error" },
  cancelled: { label: "Cancelled", tone: "off" },
} as const satisfies Record<Session["status"], unknown>;

export function SessionsPanel() {
  return (
    <Panel title="Sessions">
      {sessions.value.length === 0 && (
        <Empty icon={ClipboardList}>
          <p>A session is a calculation that pauses to ask you for values. Open a .py or .js file and press Run.</p>
        </Empty>
      )}
      <ul aria-label="Sessions">
        {sessions.value.map(({ sessionId: id, filePath, status, inputs }) => (
          <Row
            key={id}
            lead={<Dot tone={sessionStatuses[status].tone} />}
            name={baseName(filePath)}
            detail={`${sessionStatuses[status].label} · ${count(inputs.length, "form")} answered`}
            isCurrent={route.value.view === "session" && route.value.id === id}
            onOpen={() => navigate({ view: "session", id })}
          />
        ))}
      </ul>
      <ExampleList of={calculations} />
    </Panel>
  );
}
