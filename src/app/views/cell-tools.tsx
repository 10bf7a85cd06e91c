import { ArrowDown, ArrowUp, Check, Ellipsis, type IconNode, Pencil, Trash2 } from "lucide";
import { type Command, commands, keysLabel } from "../notebook/commands.js";
import { Button } from "../ui/controls.js";
import { Menu, type MenuItem } from "../ui/menu.js";
import type { CellProps } from "./cell-props.js";

export function CellTools({ cell, notebook }: CellProps) {
  const { cells, runner } = notebook;
  const type = cell.type.value;
  const item = (command: Command): MenuItem => ({
    label: command.label,
    keys: keysLabel(command),
    action: () => command.run(cell, notebook),
  });
  const button = (command: Command, icon: IconNode) => <Button look="icon" icon={icon} {...item(command)} />;
  const conversions = { code: commands.toCode, markdown: commands.toMarkdown, raw: commands.toRaw };

  return (
    <div class="cell-tools">
      {type === "markdown" &&
        (cell.isEditing.value
          ? button({ ...commands.run, label: "Show as text" }, Check)
          : button(commands.edit, Pencil))}
      {button(commands.moveUp, ArrowUp)}
      {button(commands.moveDown, ArrowDown)}
      {button(commands.remove, Trash2)}
      <Menu
        look="icon"
        icon={Ellipsis}
        label="More for this cell"
        groups={[
          [commands.addAbove, commands.addBelow].map(item),
          Object.entries(conversions).flatMap(([to, command]) => (to === type ? [] : item(command))),
          [commands.cut, commands.copy, commands.paste].map(item),
          [
            { label: "Run all above", action: () => runner.run(cells.all.value.slice(0, cells.indexOf(cell))) },
            { label: "Run from here on", action: () => runner.run(cells.all.value.slice(cells.indexOf(cell))) },
            { label: "Clear output", disabled: type !== "code", action: () => cell.setResult() },
          ],
        ]}
      />
    </div>
  );
}
