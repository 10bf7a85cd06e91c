import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { MOST_LINES } from "./editor.js";
import { monaco } from "./load.js";
import { shownLanguage } from "./shown-language.js";

const waiting = new WeakMap<Element, () => void>();
const viewport = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) waiting.get(target)?.();
  },
  { scrollMargin: "800px" },
);

/** Looks like an editor at a tiny part of its cost. It is coloured once it comes near the screen. */
export function StillCode({ value, language }: { value: string; language: string }) {
  const host = useRef<HTMLPreElement>(null);
  const library = monaco.value;
  const text = value.split(/\r\n?|\n/, MOST_LINES).join("\n");

  useLayoutEffect(() => {
    if (host.current) host.current.textContent = `${text}\n`;
  }, [text, language]);

  useEffect(() => {
    const element = host.current;
    if (!library || !element) return;
    const colour = async () => {
      viewport.unobserve(element);
      const html = await library.colorize(text, shownLanguage(language, text), { tabSize: 4 });
      // Monaco escapes the text. It also makes spaces unbreakable, which would spoil copying and finding.
      if (waiting.get(element) === colour) element.innerHTML = html.replaceAll("\u00a0", " ");
    };
    waiting.set(element, colour);
    viewport.observe(element);
    return () => {
      waiting.delete(element);
      viewport.unobserve(element);
    };
  }, [library, text, language]);

  return <pre ref={host} class="still-code" />;
}
