// Keeps an <svg> in step with a drawing's text, which has an element on each line. A frame costs what it changes.
// The text is untrusted, so only what is listed here is ever made.

const NAMESPACE = "http://www.w3.org/2000/svg";
const ELEMENT = /^<(polyline|polygon|rect|text|use|image) ([^<>]*?)(?:\/>|>([^<]*)<\/text>)$/;
const ATTRIBUTE = /(?:^| )([\w-]{1,20})="([^"]*)"/g;

const NUMBERS = /^[-+\d., e]*$/;
const WORD = /^#?\w+$/;
const ALLOWED = new Map<string, RegExp>([
  ...["points", "x", "y", "width", "height", "stroke-width", "font-size"].map((name) => [name, NUMBERS] as const),
  ...["fill", "stroke", "text-anchor", "font-weight", "font-style", "text-decoration"].map((it) => [it, WORD] as const),
  ["font-family", /^[\p{L}\p{N}_ ,'-]*$/u],
  ["id", /^turtle-[\da-f]+$/],
  ["href", /^(#turtle-[\da-f]+|data:image\/(gif|png);base64,[\w+/=]+)$/],
]);
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

/** The browser lays out and paints a group again only if it has changed. */
const GROUP_LINES = 250;
/** More new text than this waits for the next frame, so that no task is long. */
const CHARS_IN_A_FRAME = 100_000;

const make = (tag: string) => document.createElementNS(NAMESPACE, tag);

interface Group {
  element: SVGElement;
  lines: string[];
}

export class Picture {
  readonly element = make("svg") as SVGSVGElement;
  readonly #groups: Group[] = [];
  #lines: string[] = [];
  #isWaiting = false;

  show(svg: string): void {
    this.#lines = svg.split("\n");
    const box = /viewBox="([-+\d. e]+)"/.exec(this.#lines[0] as string)?.[1] ?? "0 0 640 600";
    if (box !== this.element.getAttribute("viewBox")) {
      const [, , width = 1, height = 1] = box.split(" ").map(Number);
      this.element.setAttribute("viewBox", box);
      this.element.style.setProperty("--_width", `${width}px`);
      this.element.style.setProperty("--_ratio", `${width / height}`);
    }
    if (!this.#isWaiting) this.#catchUp();
  }

  #catchUp(): void {
    const count = Math.ceil(this.#lines.length / GROUP_LINES);
    for (const { element } of this.#groups.splice(count)) element.remove();
    let chars = 0;
    for (let index = 0; index < count && chars < CHARS_IN_A_FRAME; index++) {
      this.#groups[index] ??= { element: this.element.appendChild(make("g")), lines: [] };
      const lines = this.#lines.slice(index * GROUP_LINES, (index + 1) * GROUP_LINES);
      chars += redraw(this.#groups[index] as Group, lines, CHARS_IN_A_FRAME - chars);
    }
    this.#isWaiting = chars >= CHARS_IN_A_FRAME;
    if (this.#isWaiting) requestAnimationFrame(() => setTimeout(() => this.#catchUp()));
  }
}

/** Gives the length of the lines that it had to draw, and stops once that is past `mostChars`. */
function redraw(group: Group, lines: string[], mostChars: number): number {
  const nodes = [...group.element.childNodes];
  for (const node of nodes.splice(lines.length)) node.remove();
  group.lines.length = nodes.length;
  let chars = 0;
  for (const [index, line] of lines.entries()) {
    if (line === group.lines[index]) continue;
    if (chars >= mostChars) break;
    chars += line.length;
    group.lines[index] = line;
    if (nodes[index]) nodes[index].replaceWith(nodeOf(line));
    else group.element.append(nodeOf(line));
  }
  return chars;
}

function nodeOf(line: string): Node {
  const [, tag, attributes = "", text = ""] = ELEMENT.exec(line) ?? [];
  if (!tag) return new Text();
  const element = make(tag);
  for (const [, name = "", value = ""] of attributes.matchAll(ATTRIBUTE)) {
    // Only an image can be used, so that uses cannot multiply one another.
    if (ALLOWED.get(name)?.test(value) && (name !== "id" || tag === "image")) element.setAttribute(name, value);
  }
  if (text) element.textContent = text.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity);
  if (tag !== "image") return element;
  return make("defs").appendChild(element).parentNode as Node;
}
