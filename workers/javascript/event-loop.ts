const { port1, port2 } = new MessageChannel();
const waiting: (() => void)[] = [];

/** Resolves in a later task, without a timer's delay. */
export function nextTask(): Promise<void> {
  port1.onmessage ??= () => waiting.shift()?.();
  return new Promise((resolve) => {
    waiting.push(resolve);
    port2.postMessage(0);
  });
}

/** Resolves once pending microtasks have run and the browser has reported the rejections that they left unhandled. */
export async function settle(): Promise<void> {
  await nextTask();
  await nextTask();
}
