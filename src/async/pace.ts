/** Well under the 50 ms at which a person notices that the page is busy. */
const SLICE_MS = 8;

/**
 * Gives a function to await between the steps of long work. Now and then it lets the page's other tasks run. It uses a
 * message, since a hidden tab's timers are throttled.
 */
export function pacer(): () => Promise<void> {
  let resumedAt = -Infinity;
  return async () => {
    if (performance.now() - resumedAt < SLICE_MS) return;
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    port1.close();
    resumedAt = performance.now();
  };
}
