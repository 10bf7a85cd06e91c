/** How long a pointer must stay. One that is only passing over, or that the page scrolls beneath, shows no intent. */
const DWELL_MS = 100;

export function savesData(): boolean {
  return (navigator as { connection?: { saveData?: boolean } }).connection?.saveData === true;
}

/** Calls `warmUp` each time that the reader points at `target` or moves the focus into it, unless they save data. */
export function onIntent(target: EventTarget, warmUp: () => void, signal?: AbortSignal): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const act = () => savesData() || signal?.aborted || warmUp();
  const hover = ({ pointerType }: PointerEvent) => {
    // A finger that lands on it is most often scrolling.
    if (pointerType !== "touch") timer = setTimeout(act, DWELL_MS);
  };
  target.addEventListener("pointerenter", hover as EventListener, { signal });
  target.addEventListener("pointerleave", () => clearTimeout(timer), { signal });
  target.addEventListener("focusin", act, { signal });
}
