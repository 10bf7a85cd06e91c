import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

/** What drawing one batch may take. The browser's own work on it comes on top. */
const BATCH_MS = 12;
const [FIRST_BATCH, MOST_IN_BATCH] = [4, 24];

/**
 * The elements of a list, of which only a few new ones come in each task, so that opening or pasting hundreds never
 * holds up typing. Each is made once: Preact skips an element that it has seen before, so adding one renders no other.
 */
export function useGradually<Item>(items: readonly Item[], draw: (item: Item) => VNode): VNode[] {
  const drawn = useRef(new Map<Item, VNode>());
  const batchSize = useRef(FIRST_BATCH);
  const [turn, setTurn] = useState(0);
  const startedAt = performance.now();

  const elements = new Map<Item, VNode>();
  let room = batchSize.current;
  for (const item of items) {
    const element = drawn.current.get(item) ?? (room-- > 0 ? draw(item) : undefined);
    if (element) elements.set(item, element);
  }
  drawn.current = elements;
  const isPartial = elements.size < items.length;

  // The children have drawn their Markdown and outputs by now.
  useLayoutEffect(() => {
    if (!isPartial) return;
    const fitting = Math.floor((batchSize.current * BATCH_MS) / (performance.now() - startedAt));
    batchSize.current = Math.max(2, Math.min(fitting, 2 * batchSize.current, MOST_IN_BATCH));
  });
  useEffect(() => {
    if (isPartial) setTurn(turn + 1);
  });
  return [...elements.values()];
}
