import css from "./ask-link.css?inline";
import { h } from "./dom.js";
import { styled } from "./styled.js";
import { say } from "./words.js";

/**
 * Shows where a guest's link leads, and lets the person open it. Guest code chooses the address, and can put what it
 * knows into it. The dialog is outside the output, where no style of the guest's can reach.
 */
export function askBeforeOpening(address: URL, page: Document): void {
  const close = () => dialog.close();
  // The second click of a double click was aimed at the link, which the guest may have placed just here.
  const open = (event: MouseEvent) => (event.detail > 1 ? event.preventDefault() : close());
  const dialog = h(
    "dialog",
    { ariaLabel: say("Open this link?"), onclose: () => box.remove() },
    h("h2", {}, address.host ? say("Open a link to {host}?", { host: address.host }) : say("Write this email?")),
    h("p", {}, say("The code that ran wrote this address. Whoever receives it learns all that it holds.")),
    h("pre", { tabIndex: 0 }, address.href),
    h(
      "footer",
      {},
      h("button", { type: "button", autofocus: true, onclick: close }, say("Cancel")),
      h("a", { href: address.href, target: "_blank", rel: "noopener noreferrer", onclick: open }, say("Open")),
    ),
  );
  // The page's own shortcuts must not act on keys that are meant for the dialog.
  dialog.onkeydown = (event) => event.stopPropagation();
  const box = styled("sandtab-ask-link", css, dialog);
  page.body.append(box);
  dialog.showModal();
}
