import { ArrowDown, ArrowUp, Check, Ellipsis, Footprints, type IconNode, Pencil, Trash2 } from "lucide";
import { type Command, commands, menuItemOf } from "../notebook/commands.js";
import { Button } from "../ui/controls.js";
import { Menu } from "../ui/menu.js";
import type { CellProps } from "./cell-props.js";

export function CellTools({ cell, notebook }: CellProps) {
  const type = cell.type.value;
  const item = (command: Command) => menuItemOf(command, notebook);
  const button = (command: Command, icon: IconNode) => <Button look="icon" icon={icon} {...item(command)} />;
  const conversions = { code: commands.toCode, markdown: commands.toMarkdown, raw: commands.toRaw };

  return (
    <div class="cell-tools">
      {type === "markdown" &&
        (cell.isEditing.value
          ? button({ ...commands.run, label: "Show as text" }, Check)
          : button(commands.edit, Pencil))}
      {type === "code" && notebook.language === "python" && button(commands.step, Footprints)}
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
          [commands.extendDown, commands.split, commands.merge].map(item),
          [commands.runAbove, commands.runBelow, commands.clearOutputs].map(item),
          ...(type === "code"
            ? [[{ ...item(commands.toggleCode), label: cell.hidesCode.value ? "Show code" : "Hide code" }]]
            : []),
        ]}
      />
    </div>
  );
}
