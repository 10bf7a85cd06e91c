import { commands, keysLabel } from "../notebook/commands.js";
import { showDialog } from "../ui/dialog.js";

export function showShortcuts(): Promise<void> {
  const rows = (inEditor: boolean) =>
    Object.values(commands)
      .filter((command) => command.keys.length > 0 && Boolean(command.inEditor) === inEditor)
      .map((command) => [command.label, keysLabel(command)]);
  const groups = {
    "Anywhere in a cell": [
      ["All commands", "Ctrl+Shift+C"],
      ...rows(true),
      ["Complete a name", "Tab"],
      ["Show documentation", "Shift+Tab"],
    ],
    "Outside the editor": rows(false),
  };
  return showDialog("Keyboard shortcuts", () =>
    Object.entries(groups).map(([title, shortcuts]) => (
      <section key={title}>
        <h3>{title}</h3>
        <dl class="shortcuts">
          {shortcuts.map(([label, keys]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>
                <kbd>{keys}</kbd>
              </dd>
            </div>
          ))}
        </dl>
      </section>
    )),
  );
}
