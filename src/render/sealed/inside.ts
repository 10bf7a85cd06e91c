// The frame's half of a sealed frame. Only *.frame.ts files, and what they import, may use it.

import { messageOf } from "../../protocol/errors.js";
import { type FromFrame, PORT_NAME, type Theme, type ToFrame } from "./messages.js";

/** The page, as a library in a sealed frame sees it. */
export interface Page<Sent = unknown> {
  /** What to draw in. The frame is as tall as this is. */
  readonly root: HTMLElement;
  readonly theme: Theme;
  send(data: Sent): void;
  /** Ends the frame, and has a note with this reason shown in its place. */
  fail(reason: unknown): void;
  /** Offers a PNG as a download. The page does so only just after a click or a key. */
  save(image: Blob): void;
}

/** Calls to these never overlap: each waits for the one before it. If one throws or rejects, the frame fails. */
export interface Library<Received> {
  receive(data: Received): unknown;
  /** Called when `page.theme` has changed. */
  restyle?(): unknown;
}

/** Starts a library. `start` is called once, before any data arrives. */
export function serve<Received, Sent = unknown>(start: (page: Page<Sent>) => Library<Received>): void {
  const port: MessagePort = Reflect.get(window, PORT_NAME);
  Reflect.deleteProperty(window, PORT_NAME);
  const post = (message: FromFrame) => port.postMessage(message);
  const page = {
    root: document.body,
    theme: {} as Theme,
    send: (data: Sent) => post({ type: "data", data }),
    fail: (reason: unknown) => post({ type: "failed", reason: messageOf(reason) }),
    save: (image: Blob) => post({ type: "save", image }),
  };

  // Until something is drawn, the frame keeps the room that the page set aside for it.
  let reported = 0;
  const measure = () => {
    const scrollbar = innerHeight - document.documentElement.clientHeight;
    const height = Math.ceil(page.root.getBoundingClientRect().height) + scrollbar;
    if (height !== reported) post({ type: "height", height });
    reported = height;
  };
  new ResizeObserver(measure).observe(page.root, { box: "border-box" });

  let library: Library<Received> | undefined;
  const handle = (message: ToFrame) => {
    if (message.type === "data") return library?.receive(message.data as Received);
    if (message.type !== "theme") return;
    page.theme = message.theme;
    applyTheme(message.theme);
    if (library) return library.restyle?.();
    library = start(page);
  };
  let turn: Promise<unknown> = Promise.resolve();
  port.onmessage = ({ data }: MessageEvent<ToFrame>) => {
    if (data.type === "ping") post({ type: "pong" });
    // A frame just out of sight is not laid out, so its observer is silent.
    else turn = turn.then(() => handle(data)).then(measure, page.fail);
  };

  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented) post({ type: "escape" });
  });
  // The wrapper would refuse the navigation, but only after Chromium had connected, and the output would be gone.
  addEventListener("click", (event) => {
    if (event.composedPath().some(isLink)) event.preventDefault();
  });
}

function isLink(target: EventTarget): boolean {
  return target instanceof Element && target.matches("a[*|href], area[href]");
}

function applyTheme({ dark, color, background, fontFamily, fontSize }: Theme): void {
  const { style, dataset } = document.documentElement;
  dataset.theme = dark ? "dark" : "light";
  Object.assign(style, { colorScheme: dataset.theme, color, fontFamily, fontSize });
  style.setProperty("--color", color);
  style.setProperty("--background", background);
}
