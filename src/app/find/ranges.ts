import { spansIn } from "./pattern.js";

/** Where a pattern matches the text that an element shows, however that is split among its children. */
export function rangesIn(element: Element, pattern: RegExp, most: number): Range[] {
  const pieces: { node: Node; start: number }[] = [];
  let text = "";
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Text) {
      pieces.push({ node, start: text.length });
      text += node.data;
    } else if (/^(BR|PRE|TD|TH)$/.test(node.nodeName)) text += "\n";
  }
  let at = 0;
  /** Offsets are asked for in order. */
  const placeOf = (offset: number): [Node, number] => {
    while ((pieces[at + 1]?.start ?? Infinity) <= offset) at++;
    const { node, start } = pieces[at] as (typeof pieces)[number];
    return [node, Math.max(0, Math.min(offset - start, (node as Text).length))];
  };
  return (pieces.length > 0 ? spansIn(text, pattern, most) : []).map(({ start, end }) => {
    const range = new Range();
    range.setStart(...placeOf(start));
    range.setEnd(...placeOf(end));
    return range;
  });
}
