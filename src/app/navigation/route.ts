import { computed, signal } from "@preact/signals";
import { siteSettings } from "../../protocol/site-settings.js";
import { encodePath } from "../notebook/names.js";
import { isNarrow } from "../settings/settings.js";

/** With `as`, a notebook opens in the reading view. */
export type Manner = { as?: "report" };

/** What fills the page. It lives in the URL's fragment, so any static host serves every route. */
export type Route =
  | { view: "home" }
  | ({ view: "notebook"; id: string } & Manner)
  | { view: "file"; workspace: string; path: string }
  /** The files of a folder on disk, or those of the default workspace. */
  | { view: "files"; workspace: string }
  | { view: "session"; id: string }
  | ({ view: "share"; payload: string } & Manner)
  /** A file or folder of the default workspace, which may still be on the site. */
  | { view: "path"; path: string }
  /** Files on the web, one address a line. */
  | { view: "web"; urls: string };

export type PanelName =
  "notebooks" | "files" | "variables" | "contexts" | "sessions" | "health" | "settings" | "outline";

takeQuery();

export const route = signal(readRoute());
export const manner = computed((): Manner => ("as" in route.value ? { as: route.value.as } : {}));
export const isReading = computed(() => manner.value.as === "report");
export const panel = signal<PanelName | undefined>(
  isNarrow.value ? undefined : siteSettings.hasContents ? "files" : "notebooks",
);

addEventListener("hashchange", () => show(readRoute()));

export function hrefOf(target: Route): string {
  return `#${new URLSearchParams(target)}`;
}

/** A link for others, who have the file from the site. */
export function linkTo(path: string): string {
  return new URL(`?path=${encodePath(path)}`, document.baseURI).href;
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

/** Turns JupyterLite's `?path=` and `?fromURL=` into a route, so that a later reload does not follow them again. */
function takeQuery(): void {
  const url = new URL(location.href);
  const [path, urls] = [url.searchParams.get("path"), url.searchParams.getAll("fromURL")];
  if (path === null && urls.length === 0) return;
  url.searchParams.delete("path");
  url.searchParams.delete("fromURL");
  url.hash = hrefOf(urls.length > 0 ? { view: "web", urls: urls.join("\n") } : { view: "path", path: path ?? "" });
  history.replaceState(null, "", url);
}

function readRoute(): Route {
  const { view, id, workspace, path, payload, urls, as } = Object.fromEntries(
    new URLSearchParams(location.hash.slice(1)),
  );
  const manner: Manner = as === "report" ? { as } : {};
  if (view === "notebook" && id) return { view, id, ...manner };
  if (view === "session" && id) return { view, id };
  if (view === "file" && workspace && path) return { view, workspace, path };
  if (view === "files" && workspace) return { view, workspace };
  if (view === "share") return { view, payload: payload ?? "", ...manner };
  if (view === "path") return { view, path: path ?? "" };
  if (view === "web") return { view, urls: urls ?? "" };
  return { view: "home" };
}
