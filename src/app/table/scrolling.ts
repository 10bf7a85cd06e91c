import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Browsers cap an element's height, Firefox at 17 million pixels. Past this, the scroll bar is scaled. */
const MOST_SCROLL_PX = 8_000_000;
const LINE_PX = 28;

export interface Scrolling {
  /** Of the part that is in view. `top` is in the content's own pixels. */
  top: number;
  left: number;
  width: number;
  height: number;
  /** What the element's child must measure. */
  scrollHeight: number;
  scrollTo(top: number): void;
}

/** Follows an element that scrolls over content of any height. */
export function useScrolling(element: RefObject<HTMLElement | null>, contentHeight: number): Scrolling {
  const size = useSignal({ width: 0, height: 0 });
  const top = useSignal(0);
  const left = useSignal(0);
  /** The scroll bar's position, when `top` was last set. */
  const bar = useRef(0);
  const lastTop = Math.max(0, contentHeight - size.value.height);
  const range = Math.min(lastTop, MOST_SCROLL_PX);
  const scale = range === 0 ? 1 : lastTop / range;

  function scrollTo(wanted: number) {
    const scroller = element.current as HTMLElement;
    top.value = Math.max(0, Math.min(wanted, lastTop));
    scroller.scrollTop = top.value / scale;
    bar.current = scroller.scrollTop;
  }

  useLayoutEffect(() => {
    const scroller = element.current as HTMLElement;
    const listening = new AbortController();
    const { signal } = listening;
    const observer = new ResizeObserver(() => {
      size.value = { width: scroller.clientWidth, height: scroller.clientHeight };
    });
    const onScroll = () => {
      left.value = scroller.scrollLeft;
      if (scroller.scrollTop === bar.current) return;
      bar.current = scroller.scrollTop;
      top.value = bar.current >= range - 1 ? lastTop : Math.max(0, bar.current * scale);
    };
    // Scaled, one notch of the wheel could jump over rows.
    const onWheel = (event: WheelEvent) => {
      if (event.ctrlKey || event.shiftKey) return;
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX;
      scroller.scrollLeft += event.deltaX * unit;
      scrollTo(top.peek() + event.deltaY * unit);
    };
    observer.observe(scroller);
    scroller.addEventListener("scroll", onScroll, { signal });
    if (scale > 1) scroller.addEventListener("wheel", onWheel, { signal, passive: false });
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [lastTop]);

  return {
    ...size.value,
    top: Math.min(top.value, lastTop),
    left: left.value,
    scrollHeight: size.value.height + range,
    scrollTo,
  };
}
