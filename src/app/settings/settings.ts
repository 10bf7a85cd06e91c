import { computed, type Signal, signal } from "@preact/signals";

/** A choice kept in localStorage and shared between tabs. The first of `choices` is the default. */
function setting<const T extends string>(name: string, choices: readonly [T, ...T[]]): Signal<T> {
  const key = `sandtab.${name}`;
  const read = () => choices.find((choice) => choice === localStorage.getItem(key)) ?? choices[0];
  const current = signal(read());
  current.subscribe((value) => value === read() || localStorage.setItem(key, value));
  addEventListener("storage", () => {
    current.value = read();
  });
  return current;
}

function media(query: string): Signal<boolean> {
  const list = matchMedia(query);
  const matches = signal(list.matches);
  list.addEventListener("change", () => {
    matches.value = list.matches;
  });
  return matches;
}

export const theme = setting("theme", ["auto", "light", "dark"]);
export const webMcp = setting("webmcp", ["off", "on"]);

const systemIsDark = media("(prefers-color-scheme: dark)");
export const isDark = computed(() => (theme.value === "auto" ? systemIsDark.value : theme.value === "dark"));

/** The panel covers the page instead of standing beside it. styles/shell.css has the same width. */
export const isNarrow = media("(max-width: 800px)");
export const isTouchOnly = media("(hover: none)");
