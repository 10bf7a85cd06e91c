import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../ui/controls.js";

/** Output taller than this scrolls in a box. A few figures in a row do not. */
const TALL_PX = 2400;

/** Keeps long output from pushing the notebook away. While the box is scrolled to its end, it follows what is added. */
export function ScrollBox({ children }: { children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  const isTall = useSignal(false);
  const isExpanded = useSignal(false);
  const isBoxed = isTall.value && !isExpanded.value;

  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const content = element.firstElementChild as HTMLElement;
    let heightBefore = 0;
    const observer = new ResizeObserver(() => {
      const wasAtEnd = element.scrollTop + element.clientHeight >= heightBefore - 30;
      heightBefore = content.offsetHeight;
      isTall.value = heightBefore > TALL_PX;
      if (wasAtEnd) element.scrollTop = heightBefore;
    });
    observer.observe(content);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    if (isBoxed) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [isBoxed]);

  function toggle() {
    isExpanded.value = !isExpanded.value;
    if (!isExpanded.value) requestAnimationFrame(() => box.current?.scrollIntoView({ block: "nearest" }));
  }

  return (
    <>
      <div ref={box} class={`output-box ${isBoxed ? "boxed" : ""}`} tabIndex={isBoxed ? 0 : undefined}>
        {children}
      </div>
      {isTall.value && (
        <div class="output-note">
          <Button label={isBoxed ? "Expand output" : "Collapse output"} action={toggle} />
        </div>
      )}
    </>
  );
}
