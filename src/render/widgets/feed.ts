import { messageOf } from "../../protocol/errors.js";
import { isRecord } from "../../protocol/nbformat.js";
import { isPatch, type WidgetModel } from "../../protocol/widgets.js";
import type { Chart } from "../charts/kinds.js";
import type { CustomMessage, ToWidgetFrame } from "./messages.js";
import { difference, patched } from "./patches.js";
import type { WidgetStore } from "./store.js";

/** Keeps one frame's models the same as the store's, and takes to the store what a person does in the frame. */
export class Feed {
  #sent = new Map<string, WidgetModel>();
  #changesSeen = 0;

  constructor(
    private readonly store: WidgetStore,
    private readonly root: string,
    private readonly send: (message: ToWidgetFrame) => void,
  ) {}

  update(current: Map<string, WidgetModel>): void {
    const models: Extract<ToWidgetFrame, { type: "models" }>["models"] = [];
    const next = this.#isLost ? new Map([...current].map(([id, model]) => [id, disabled(model)])) : current;
    for (const [id, model] of next) {
      const before = this.#sent.get(id);
      const news = before ? difference(before, model) : model;
      if (news) models.push([id, news]);
    }
    for (const id of this.#sent.keys()) if (!next.has(id)) models.push([id, null]);
    this.#sent = next;
    if (models.length > 0) this.send({ type: "models", models, changesSeen: this.#changesSeen });
  }

  forward(message: CustomMessage): void {
    if (this.#sent.has(message.id)) this.send({ type: "custom", ...message });
  }

  /** A frame can speak only for the models that it shows. */
  receive(data: unknown): void {
    const { type, id, patch, content, buffers, serial, chart } = isRecord(data)
      ? data
      : ({} as Record<string, unknown>);
    if (type === "chart") return void this.#supplyChart(Number(serial), chart as Chart);
    if (type === "change") this.#changesSeen++;
    const model = typeof id === "string" && this.#sent.get(id);
    if (!model || this.#isLost) return;
    if (type === "change" && isPatch(patch)) {
      // The frame passes over what crossed this change on the way, so it is told these attributes again.
      const unknown = Object.fromEntries(Object.keys(patch.state).map((key) => [key, Symbol()]));
      this.#sent.set(id, patched(model, { state: unknown }));
      // A port also carries what JSON cannot, such as a value that holds itself.
      this.store.change(id, JSON.parse(JSON.stringify({ state: patch.state, buffers: patch.buffers })));
    } else if (type === "custom" && Array.isArray(buffers)) this.store.message({ id, content, buffers });
    else throw new Error("it sent a malformed message");
  }

  async #supplyChart(serial: number, chart: Chart): Promise<void> {
    const request = import("../charts/request.js").then(({ chartRequest }) => chartRequest(chart));
    this.send({ type: "chart", serial, answer: await request.catch(messageOf) });
  }

  get #isLost(): boolean {
    return this.store.isLive(this.root) === false;
  }
}

/** A control that would do nothing should look so. Tabs and accordions can still be looked through. */
function disabled(model: WidgetModel): WidgetModel {
  return model.model_module === "@jupyter-widgets/controls" ? patched(model, { state: { disabled: true } }) : model;
}
