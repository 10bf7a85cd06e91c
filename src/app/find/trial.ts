// A regular expression cannot be stopped on the page's thread, and one such as `(\w+ ?)+$` may take years.

import TrialWorker from "./trial.worker.js?worker";

const MOST_MS = 1000;

/** Whether a worker gets through the texts in good time. It never settles once `signal` is aborted. */
export function endsInTime(pattern: RegExp, texts: string[], signal: AbortSignal): Promise<boolean> {
  const worker = new TrialWorker();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const end = () => {
    clearTimeout(timer);
    worker.terminate();
  };
  signal.addEventListener("abort", end);
  worker.postMessage({ pattern, texts });
  return new Promise<boolean>((resolve) => {
    worker.onerror = () => resolve(false);
    worker.onmessage = ({ data }) => {
      if (data === "started") timer = setTimeout(resolve, MOST_MS, false);
      else resolve(true);
    };
  }).finally(end);
}
