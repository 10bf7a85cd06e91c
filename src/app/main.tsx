import "./styles/index.css";
import { CircleAlert } from "lucide";
import { render } from "preact";
import { loadMonaco } from "./editor/load.js";
import { openLibrary } from "./notebook/library.js";
import { Shell } from "./shell/shell.js";
import { attempt, messageOf } from "./state/notices.js";
import { prepareForOffline } from "./state/offline.js";
import { openSandbox } from "./state/sandbox.js";
import { guardWork } from "./state/saving.js";
import { watchSessions } from "./state/sessions.js";
import { theme } from "./state/settings.js";
import { followWebMcpSwitch } from "./state/web-mcp.js";
import { Empty } from "./ui/controls.js";

const root = document.getElementById("app") as HTMLElement;

async function start(): Promise<void> {
  theme.subscribe((choice) => {
    document.documentElement.dataset.theme = choice;
  });
  await openSandbox();
  await Promise.all([openLibrary(), watchSessions()]);
  render(<Shell />, root);
  guardWork();
  followWebMcpSwitch();
  attempt(loadMonaco);
  prepareForOffline();
}

start().catch((error) => {
  render(
    <main>
      <Empty icon={CircleAlert}>
        <h1>Sandtab cannot start here</h1>
        <p role="alert">{messageOf(error)}</p>
      </Empty>
    </main>,
    root,
  );
});
