const STYLE = { all: "initial", position: "fixed", top: "0", left: "0", width: "1px", height: "1px", opacity: "0" };

/**
 * Keeps a frame from being seen or reached, but leaves it rendered. With `display: none`, Chromium treats its process as
 * one in the background, where hot JavaScript runs at about a third of its speed.
 */
export function conceal(frame: HTMLIFrameElement): void {
  for (const [name, value] of Object.entries(STYLE)) frame.style.setProperty(name, value, "important");
  frame.style.setProperty("pointer-events", "none", "important");
  frame.inert = true;
  frame.tabIndex = -1;
  frame.setAttribute("aria-hidden", "true");
}
