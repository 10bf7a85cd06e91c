/** Makes an element. Strings among the children stay text. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A remark of ours among guest content. */
export function note(...children: (Node | string)[]): HTMLElement {
  return h("span", { className: "sandtab-note" }, ...children);
}

/** A button that looks like a link. */
export function action(label: string, onclick: () => void): HTMLButtonElement {
  return h("button", { type: "button", className: "sandtab-action", onclick }, label);
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}
