// The only inline script that a sealed frame's policy allows. It runs the one library that the page hands it.

import { type FromFrame, LOOP_GUARD, PORT_NAME } from "./messages.js";

/** How long guarded loops may keep the frame's thread without a break. */
const MAX_TASK_MS = 5000;
/** The most that one wait between two looks at the clock counts for. Other frames and programs take their turns too. */
const MAX_GAP_MS = 20;

/** What `guardLoops` has each turn of a loop call. Reading the clock is dear, so most calls only count. */
function loopGuard(port: MessagePort): () => void {
  // Unlike a timer's, this task is not put off in a hidden tab.
  const nextTask = new MessageChannel();
  let [turnsLeft, spentMs, lastLook, hasFailed] = [0, 0, 0, false];
  nextTask.port1.onmessage = () => {
    turnsLeft = spentMs = lastLook = 0;
  };
  return () => {
    if (--turnsLeft > 0) return;
    const now = performance.now();
    if (lastLook === 0) nextTask.port2.postMessage(0);
    const gapMs = now - (lastLook || now);
    lastLook = now;
    spentMs += Math.min(gapMs, MAX_GAP_MS);
    if (spentMs < MAX_TASK_MS && !hasFailed) {
      turnsLeft = gapMs < MAX_GAP_MS ? 100 : 1;
      return;
    }
    const reason = `it kept the browser busy for more than ${MAX_TASK_MS / 1000} seconds`;
    if (!hasFailed) port.postMessage({ type: "failed", reason } satisfies FromFrame);
    hasFailed = true;
    throw new Error(reason);
  };
}

// No policy governs WebRTC. A nested frame would have fresh constructors, but can run no script save this one.
for (const name of Object.getOwnPropertyNames(window)) {
  if (/^(webkit|moz)?RTC/.test(name)) Reflect.deleteProperty(window, name);
}

addEventListener("message", function start({ source, data, ports: [port] }: MessageEvent<Blob>) {
  // Any frame of the page can post to this one. The page itself is the wrapper's parent.
  if (source !== parent.parent || !port) return;
  removeEventListener("message", start);
  Reflect.set(window, PORT_NAME, port);
  Reflect.defineProperty(window, LOOP_GUARD, { value: loopGuard(port) });
  const script = document.createElement("script");
  script.src = URL.createObjectURL(data);
  script.onload = () => URL.revokeObjectURL(script.src);
  script.onerror = () => port.postMessage({ type: "blocked" } satisfies FromFrame);
  document.head.append(script);
});
