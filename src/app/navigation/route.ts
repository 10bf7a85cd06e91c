import { signal } from "@preact/signals";
import { isNarrow } from "../settings/settings.js";

/** What fills the page. It lives in the URL's fragment, so any static host serves every route. */
export type Route =
  | { view: "home" }
  | { view: "notebook"; id: string }
  | { view: "file"; workspace: string; path: string }
  | { view: "session"; id: string }
  | { view: "share"; payload: string };

export type PanelName = "notebooks" | "files" | "variables" | "contexts" | "sessions" | "health" | "settings";

export const route = signal(readRoute());
export const panel = signal<PanelName | undefined>(isNarrow.value ? undefined : "notebooks");

addEventListener("hashchange", () => show(readRoute()));

export function hrefOf(target: Route): string {
  return `#${new URLSearchParams(target)}`;
}

/** No two neighbours in the history are the same, so each press of Back changes the page. */
export function navigate(target: Route, { replace = false } = {}): void {
  const [from, to] = [keyOf(route.peek()), keyOf(target)];
  if (replace) history.replaceState(history.state, "", hrefOf(target));
  else if (to !== from) history.pushState({ before: from }, "", hrefOf(target));
  show(target);
  if (replace && history.state?.before === to) history.back();
}

function keyOf(target: Route): string {
  return JSON.stringify(Object.entries(target).sort());
}

export function uncoverPage(): void {
  if (isNarrow.value) panel.value = undefined;
}

function show(target: Route): void {
  route.value = target;
  uncoverPage();
}

function readRoute(): Route {
  const { view, id, workspace, path, payload } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if ((view === "notebook" || view === "session") && id) return { view, id };
  if (view === "file" && workspace && path) return { view, workspace, path };
  if (view === "share") return { view, payload: payload ?? "" };
  return { view: "home" };
}
