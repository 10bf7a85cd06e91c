// A host for anywidget's front-end modules: `export default { initialize, render }`, or a function that returns that.

import { DOMWidgetModel, DOMWidgetView, type WidgetModel } from "@jupyter-widgets/base";
import { messageOf } from "../../../protocol/errors.js";
import { h, note } from "../../dom.js";
import { guardLoops } from "../../sealed/guard-loops.js";
import type { Drawer } from "./output.js";

type Hook = (props: object) => unknown;
type Definition = { initialize?: Hook; render?: Hook };

async function load(source: string): Promise<Definition> {
  if (/^https?:\/\/\S+$/.test(source.trim()))
    throw new Error("its script is on another site, and outputs load nothing.");
  const url = URL.createObjectURL(new Blob([guardLoops(source)], { type: "text/javascript" }));
  const module = await import(/* @vite-ignore */ url).finally(() => URL.revokeObjectURL(url));
  return typeof module.default === "function" ? module.default() : (module.default ?? module);
}

/** Calls a method that the Python class marked with `@command`. */
function invoke(model: WidgetModel, name: string, msg: unknown, buffers: DataView[] = []): Promise<unknown> {
  const id = String(Math.random());
  return new Promise((resolve) => {
    model.on("msg:custom", function hear(reply, replyBuffers) {
      if (reply?.id !== id) return;
      model.off("msg:custom", hear);
      resolve([reply.response, replyBuffers]);
    });
    model.send({ id, kind: "anywidget-command", name, msg } as never, undefined, buffers);
  });
}

/** Calls a hook. Its listeners, and what it returns to clean up with, last until `signal` is aborted. */
async function callHook(hook: Hook | undefined, model: WidgetModel, signal: AbortSignal, more = {}): Promise<void> {
  const owner = {};
  const cleanUp = await hook?.({
    ...more,
    signal,
    model: {
      get: model.get.bind(model),
      set: model.set.bind(model),
      save_changes: model.save_changes.bind(model),
      send: model.send.bind(model),
      on: (name: string, listener: () => void) => model.on(name, listener, owner),
      off: (name?: string, listener?: () => void) => model.off(name, listener, owner),
      widget_manager: model.widget_manager,
    },
    experimental: {
      invoke: (name: string, msg: unknown, options?: { buffers?: DataView[] }) =>
        invoke(model, name, msg, options?.buffers),
    },
  });
  const end = () => {
    model.off(null, null, owner);
    if (typeof cleanUp === "function") cleanUp();
  };
  if (signal.aborted) end();
  else signal.addEventListener("abort", end);
}

export class AnyModel extends DOMWidgetModel {
  declare private started?: { source: string; definition: Promise<Definition>; life: AbortController };

  /** Loaded and initialised once for all views, and again when the source changes. */
  definition(): Promise<Definition> {
    const source = String(this.get("_esm") ?? "");
    if (this.started?.source === source) return this.started.definition;
    this.started?.life.abort();
    const life = new AbortController();
    this.once("destroy", () => life.abort());
    const definition = load(source).then(async (loaded) => {
      await callHook(loaded.initialize, this, life.signal);
      return loaded;
    });
    this.started = { source, definition, life };
    return definition;
  }

  /** The stock method goes through JSON, which would lose binary values. */
  override serialize(state: Record<string, unknown>) {
    const { layout, style, ...own } = state;
    return Object.assign(state, structuredClone(own)) as never;
  }
}

export class AnyView extends DOMWidgetView {
  declare private life?: AbortController;

  override render(): void {
    if (!(this.model.widget_manager as unknown as Drawer).runsScripts) return;
    const style = document.head.appendChild(h("style"));
    const restyle = () => style.replaceChildren(String(this.model.get("_css") ?? ""));
    restyle();
    this.listenTo(this.model, "change:_css", restyle);
    this.listenTo(this.model, "change:_esm", this.start);
    this.once("remove", () => {
      this.life?.abort();
      style.remove();
    });
    void this.displayed.then(() => this.start());
  }

  private async start(): Promise<void> {
    this.life?.abort();
    this.life = new AbortController();
    const { signal } = this.life;
    this.el.replaceChildren();
    try {
      const { render } = await (this.model as AnyModel).definition();
      if (!signal.aborted) await callHook(render, this.model, signal, { el: this.el });
    } catch (error) {
      this.el.replaceChildren(note(`This widget's script failed: ${messageOf(error).slice(0, 300)}`));
    }
  }
}
