import { attempt } from "../notices/notices.js";

/** Makes a burst of calls cost at most two runs of `task`. A call resolves once a run that began after it has ended. */
export function coalesce(task: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let isWaiting = false;
  return () => {
    if (isWaiting) return last;
    isWaiting = true;
    last = last.then(() => {
      isWaiting = false;
      return attempt(task);
    });
    return last;
  };
}
