import { action, formatCount, h, note } from "./dom.js";
import { say } from "./words.js";

const PAGE = 100;
const STRING_CHARS = 10_000;
/** Branches start open, outermost first, until this many rows are on show. */
const OPEN_ROWS = 40;

function leaf(value: unknown): Node {
  const text = JSON.stringify(value) ?? "undefined";
  const element = h("span", { className: `sandtab-json-${typeof value}` }, text.slice(0, STRING_CHARS));
  if (text.length > STRING_CHARS) element.append(action(say("Show all"), () => element.replaceChildren(text)));
  return element;
}

function row(label: string, value: unknown, room: number): HTMLElement {
  if (typeof value !== "object" || value === null) return h("div", {}, label, leaf(value));
  const isArray = Array.isArray(value);
  const keys = isArray ? undefined : Object.keys(value);
  const { length } = keys ?? (value as unknown[]);
  if (length === 0) return h("div", {}, label, leaf(value));

  const size = `${formatCount(length)} ${isArray ? "item" : "key"}${length === 1 ? "" : "s"}`;
  const details = h("details", {}, h("summary", {}, label, isArray ? "[…] " : "{…} ", note(size)));
  const showFrom = (start: number) => {
    const end = Math.min(length, start + PAGE);
    for (let index = start; index < end; index++) {
      const key = keys?.[index] ?? index;
      details.append(row(`${key}: `, Reflect.get(value, key), (room - length) / length));
    }
    if (end === length) return;
    const more = action(say("Show more ({count} hidden)", { count: formatCount(length - end) }), () => {
      more.remove();
      showFrom(end);
    });
    details.append(more);
  };
  details.open = label === "" || length <= room;
  if (details.open) showFrom(0);
  else details.addEventListener("toggle", () => showFrom(0), { once: true });
  return details;
}

/** A tree whose branches are built when they are opened, so its cost does not depend on the size of the value. */
export function jsonView(value: unknown): HTMLElement {
  return h("div", { className: "sandtab-json" }, row("", value, OPEN_ROWS));
}
