import "./height.css";

/**
 * Lets the frame grow and shrink with its cells. It posts `{ sandtabHeight }` to the parent page, whose script sets the
 * frame's height and answers `"sandtab:fitted"`. Until that answer, and for good on a page without the script, the
 * cells fit themselves to the frame. src/app/transfer/embed-snippet.ts writes the parent's half.
 */
export function reportHeight(): void {
  if (parent === window) return;
  const root = document.documentElement;
  // Any site may frame this page, and a height is no secret from the page that shows it.
  const report = () => parent.postMessage({ sandtabHeight: Math.ceil(root.getBoundingClientRect().height) }, "*");
  new ResizeObserver(report).observe(root);
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data === "sandtab:fitted") root.classList.add("fitted");
  });
  // A browser may hold back the observer while the frame is out of sight.
  report();
}
