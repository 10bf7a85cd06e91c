// One gutter serves still code, the text area and a cell's Monaco, so that nothing moves when one takes another's place.

import { useMemo } from "preact/hooks";

const MOST_NUMBERED = 10_000;

/** Attributes for the element round an editor, from which editor.css draws its numbers. */
export function useLineNumbers(text: string | undefined) {
  const count = text?.split(/\r\n?|\n/, MOST_NUMBERED).length ?? 0;
  return useMemo(() => {
    if (count === 0) return {};
    const numbers = Array.from({ length: count }, (_, index) => index + 1).join("\n");
    return { "data-lines": numbers, "data-digits": `${count}`.length };
  }, [count]);
}

/** For an editor that scrolls inside. */
export function scrollLineNumbers(editor: Element | null, pixels: number): void {
  editor?.parentElement?.style.setProperty("--scrolled", `${pixels}px`);
}
