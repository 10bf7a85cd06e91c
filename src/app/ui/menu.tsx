import { useSignal } from "@preact/signals";
import type { IconNode } from "lucide";
import { useId, useRef } from "preact/hooks";
import { attempt } from "../notices/notices.js";
import { Button, type ButtonProps, Icon } from "./controls.js";

export interface MenuItem {
  label: string;
  icon?: IconNode;
  keys?: string;
  disabled?: boolean;
  action(): unknown;
}

const MARGIN = 6;

/** A button that opens a list of commands. Each inner list is a group. */
export function Menu({ groups, ...button }: ButtonProps & { groups: MenuItem[][] }) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const isOpen = useSignal(false);
  const items = () => [...(list.current?.querySelectorAll<HTMLElement>("button:enabled") ?? [])];

  function onKeyDown(event: KeyboardEvent) {
    event.stopPropagation();
    if (event.key === "Tab") list.current?.hidePopover();
    const all = items();
    const at = all.indexOf(event.target as HTMLElement);
    const next = { ArrowDown: (at + 1) % all.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    all.at(next)?.focus();
  }

  function choose(item: MenuItem) {
    list.current?.hidePopover();
    attempt(item.action);
  }

  return (
    <>
      <Button {...button} aria-haspopup="menu" popovertarget={id} />
      <div
        ref={list}
        id={id}
        class="menu"
        role="menu"
        aria-label={button.label}
        popover="auto"
        onKeyDown={onKeyDown}
        onBeforeToggle={({ newState, currentTarget }) => {
          isOpen.value = newState === "open";
          // The next frame is the first that shows it, and the first in which it has a size.
          if (isOpen.value) requestAnimationFrame(() => place(currentTarget));
        }}
      >
        {isOpen.value &&
          groups.map((group, index) => [
            index > 0 && <hr key="rule" />,
            group.map((item) => (
              <button
                key={item.label}
                type="button"
                role="menuitem"
                autofocus={item === groups[0]?.[0]}
                disabled={item.disabled}
                onClick={() => choose(item)}
              >
                {item.icon ? <Icon of={item.icon} /> : <span class="icon" />}
                <span>{item.label}</span>
                {item.keys && <kbd>{item.keys}</kbd>}
              </button>
            )),
          ])}
      </div>
    </>
  );
}

/** Under its button, or over it when there is no room, and never off the screen. */
function place(menu: HTMLElement): void {
  const anchor = menu.previousElementSibling?.getBoundingClientRect();
  if (!anchor) return;
  const { offsetWidth: width, offsetHeight: height } = menu;
  const left = anchor.left + width + MARGIN > innerWidth ? anchor.right - width : anchor.left;
  const top = anchor.bottom + height + 2 * MARGIN > innerHeight ? anchor.top - height - MARGIN : anchor.bottom + MARGIN;
  menu.style.left = `${Math.max(MARGIN, left)}px`;
  menu.style.top = `${Math.max(MARGIN, top)}px`;
}
