// A frame's own policy cannot stop it from navigating itself, but its parent's can. So each sealed frame stands in a
// wrapper: an empty document of the page's origin, which holds the policy and passes it down.

import { bootstrap, integrity, wrapperUrl } from "virtual:frame-seal";
import { h } from "../dom.js";

/** In the data tier only a library of ours runs. In the script tier, so does the output's own code. */
export type Tier = "data" | "script";

const FRAME_STYLE = "display: block; width: 100%; height: 100%; border: 0";
const INNER_CSS = "html { overflow: auto hidden } body { display: flow-root; margin: 0; line-height: 1.4 }";

export function blockedByPage(what: string): Error {
  return new Error(`this page's Content-Security-Policy does not allow ${what}`);
}

function policy(tier: Tier): string {
  return [
    "default-src 'none'",
    `script-src '${integrity}' blob:${tier === "script" ? " 'unsafe-eval'" : ""}`,
    "style-src 'unsafe-inline'",
    ...["img", "media", "font", "connect"].map((kind) => `${kind}-src data: blob:`),
    ...["frame-src", "worker-src", "base-uri", "form-action"].map((name) => `${name} 'none'`),
  ].join("; ");
}

function loaded(frame: HTMLIFrameElement): Promise<unknown> {
  return new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
}

/** The wrapper inherits the page's policy. A frame whose script is refused says nothing, so try the same things here. */
function checkInheritedPolicy(wrapper: Document): void {
  const [script, style] = [wrapper.createElement("script"), wrapper.createElement("style")];
  script.text = 'document.currentScript.id = "ran"';
  style.textContent = "html, body { height: 100%; margin: 0; overflow: hidden }";
  wrapper.head.append(script, style);
  if (script.id !== "ran") throw blockedByPage("script-src 'unsafe-inline'");
  if (!style.sheet) throw blockedByPage("style-src 'unsafe-inline'");
}

/** Loads `wrapper` in `parent`, and gives the window of the sealed frame in it, whose bootstrap awaits a library. */
export async function openSealed(wrapper: HTMLIFrameElement, parent: Element, tier: Tier): Promise<Window> {
  wrapper.style.cssText += FRAME_STYLE;
  try {
    wrapper.srcdoc = "<!doctype html>";
  } catch {
    throw blockedByPage("frames without Trusted Types");
  }
  if (tier === "script" && (await allowlistHolds())) {
    wrapper.removeAttribute("srcdoc");
    wrapper.src = wrapperUrl;
  }
  parent.append(wrapper);
  await loaded(wrapper);
  const wrapping = wrapper.contentDocument;
  if (!wrapping) throw blockedByPage("frames");
  if (wrapper.src && !(await isCutOff(wrapper))) throw new Error("its frame could not be cut off from the network");
  checkInheritedPolicy(wrapping);
  wrapping.documentElement.style.colorScheme = wrapper.style.colorScheme;
  wrapping.head.append(h("meta", { httpEquiv: "Content-Security-Policy", content: policy(tier) }));

  const inner = h("iframe", { title: wrapper.title });
  inner.style.cssText = FRAME_STYLE;
  inner.sandbox.add("allow-scripts");
  inner.srcdoc = `<!doctype html><meta http-equiv="X-DNS-Prefetch-Control" content="off"><style>${INNER_CSS}</style><body><script>${bootstrap}</script>`;
  wrapping.body.append(inner);
  await loaded(inner);
  return inner.contentWindow as Window;
}

/** Whether a wrapper is refused a file that the page itself can have. The request goes to the page's own origin. */
async function isCutOff(wrapper: HTMLIFrameElement): Promise<boolean> {
  const reaches = (view: Window) => view.fetch(wrapperUrl).then(Boolean, () => false);
  if (!wrapper.contentDocument || !wrapper.contentWindow || (await reaches(wrapper.contentWindow))) return false;
  const { headers } = await fetch(wrapperUrl);
  return headers.get("Connection-Allowlist") === "()" && !headers.has("Content-Security-Policy");
}

let selfTest: Promise<boolean> | undefined;

/** Whether the wrapper's file comes with `Connection-Allowlist: ()`, and this browser obeys it. Only a yes is kept. */
export function allowlistHolds(): Promise<boolean> {
  selfTest ??= (async () => {
    if (new URL(wrapperUrl).origin !== origin) return false;
    const wrapper = h("iframe", { src: wrapperUrl, hidden: true });
    document.documentElement.append(wrapper);
    await loaded(wrapper);
    const holds = await isCutOff(wrapper).catch(() => false);
    wrapper.remove();
    // A service worker that adds the header may yet take over.
    if (!holds) selfTest = undefined;
    return holds;
  })();
  return selfTest;
}
