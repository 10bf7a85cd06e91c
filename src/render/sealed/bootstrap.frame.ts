// The only inline script that a sealed frame's policy allows. It runs the one library that the page hands it.

import { type FromFrame, PORT_NAME } from "./messages.js";

// No policy governs WebRTC. A nested frame would have fresh constructors, but can run no script save this one.
for (const name of Object.getOwnPropertyNames(window)) {
  if (/^(webkit|moz)?RTC/.test(name)) Reflect.deleteProperty(window, name);
}

addEventListener("message", function start({ source, data, ports: [port] }: MessageEvent<Blob>) {
  // Any frame of the page can post to this one. The page itself is the wrapper's parent.
  if (source !== parent.parent || !port) return;
  removeEventListener("message", start);
  Reflect.set(window, PORT_NAME, port);
  const script = document.createElement("script");
  script.src = URL.createObjectURL(data);
  script.onload = () => URL.revokeObjectURL(script.src);
  script.onerror = () => port.postMessage({ type: "blocked" } satisfies FromFrame);
  document.head.append(script);
});
