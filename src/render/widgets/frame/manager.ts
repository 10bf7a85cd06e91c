import * as base from "@jupyter-widgets/base";
import * as controls from "@jupyter-widgets/controls";
import { Widget } from "@lumino/widgets";
import { messageOf } from "../../../protocol/errors.js";
import { isModel, reachable, referencesIn, type WidgetModel, type WidgetPatch } from "../../../protocol/widgets.js";
import { note } from "../../dom.js";
import type { Page } from "../../sealed/inside.js";
import type { CustomMessage, FromWidgetFrame } from "../messages.js";
import { keysOf, patched, pick } from "../patches.js";
import { AnyModel, AnyView } from "./anywidget.js";
import { Charts } from "./charts.js";
import { Comm, decode } from "./comm.js";
import { HTMLMathView, HTMLView, sanitizeDescription } from "./markup.js";
import { OutputModel, OutputView } from "./output.js";

/** Boxes that hold one child many times over at each level would otherwise never be done. */
const MOST_VIEWS = 20_000;

const modules: Record<string, Record<string, unknown>> = {
  "@jupyter-widgets/base": base,
  "@jupyter-widgets/controls": { ...controls, HTMLView, HTMLMathView },
  "@jupyter-widgets/output": { OutputModel, OutputView },
  anywidget: { AnyModel, AnyView },
};

function classOf<Class extends { prototype: object }>(module: string, name: string, kind: Class): Class | undefined {
  const found = modules[module]?.[name] as Class | undefined;
  return Object.prototype.isPrototypeOf.call(kind.prototype, found?.prototype ?? {}) ? found : undefined;
}

interface Entry {
  saved: WidgetModel;
  comm: Comm;
  /** Made when something first needs it. */
  model?: Promise<base.WidgetModel>;
  /** For each attribute, the number of the change in which a person last set it here. */
  touched: Map<string, number>;
}

/** Makes Jupyter's own models and views from the state that the page sends. */
export class Manager implements base.IWidgetManager {
  runsScripts = false;
  readonly charts: Charts;
  readonly #entries = new Map<string, Entry>();
  #changesMade = 0;
  #newViews = 0;

  constructor(private readonly page: Page<FromWidgetFrame>) {
    this.charts = new Charts(page);
  }

  update(models: [string, WidgetModel | WidgetPatch | null][], changesSeen: number): void {
    this.#newViews = 0;
    for (const [id, news] of models) {
      const entry = this.#entries.get(id);
      if (news === null) {
        this.#entries.delete(id);
        void entry?.model?.then((model) => model.close(true));
      } else if (entry) {
        // What the page sent before it knew of a change made here would pull the control back.
        const patch = pick(news, (key) => (entry.touched.get(key) ?? 0) <= changesSeen);
        entry.saved = patched(entry.saved, patch);
        void entry.model?.then(() => entry.comm.receive({ method: "update", state: decode(patch) }));
      } else if (isModel(news)) {
        this.#entries.set(id, { saved: news, comm: new Comm(id, (sent) => this.#post(sent)), touched: new Map() });
      }
    }
  }

  deliver({ id, content, buffers }: CustomMessage): void {
    const entry = this.#entries.get(id);
    const views = buffers.map((bytes) => new DataView(bytes.slice().buffer));
    // After the changes of state that came before it.
    void entry?.model
      ?.then((model) => model.state_change)
      .then(() => entry.comm.receive({ method: "custom", content }, views));
  }

  /** Draws nothing if `place` has left the document by the time that the view is ready. */
  async draw(id: string, place: HTMLElement): Promise<base.DOMWidgetView> {
    const view = await this.create_view<base.DOMWidgetView>(await this.get_model(id));
    if (place.isConnected) Widget.attach(view.luminoWidget, place);
    else view.remove();
    return view;
  }

  has_model(id: string): boolean {
    return this.#entries.has(id);
  }

  /** A child that was closed is still named by its box, and is drawn as nothing. */
  async get_model(id: string): Promise<base.WidgetModel> {
    const entry = this.#entries.get(id);
    if (!entry) return this.#blankModel(id);
    entry.model ??= this.#createModel(id, entry);
    return entry.model;
  }

  #blankModel(id: string): base.WidgetModel {
    return new base.DOMWidgetModel({}, { model_id: id, widget_manager: this });
  }

  async #createModel(id: string, { saved, comm }: Entry): Promise<base.WidgetModel> {
    const Model = classOf(saved.model_module, saved.model_name, base.WidgetModel) ?? base.WidgetModel;
    // A model waits for those that it names, which in a circle would be for ever.
    const leadsBack = (child: string) => reachable(child, (each) => this.#entries.get(each)?.saved).has(id);
    const named = Object.entries(saved.state).flatMap(([key, value]) =>
      Model.serializers?.[key] ? referencesIn(value) : [],
    );
    if (named.some(leadsBack)) throw new Error("it holds itself");
    // Jupyter may leave these out of a file's `state`.
    const names = { _model_module: saved.model_module, _model_name: saved.model_name };
    const attributes = await Model._deserialize_state({ ...names, ...decode(saved) }, this);
    return new Model(attributes, { model_id: id, comm, widget_manager: this });
  }

  async create_view<View extends base.WidgetView>(model: base.WidgetModel, options: unknown = {}): Promise<View> {
    if (++this.#newViews > MOST_VIEWS) {
      this.page.fail(`it has more than ${MOST_VIEWS.toLocaleString("en")} parts`);
      return new Promise(() => {});
    }
    const view = await this.#render(model, options).catch((error) => {
      // A view would follow the `layout` of the real model, which for an unknown kind is only a name.
      const standIn = new base.DOMWidgetView({ model: this.#blankModel(model.model_id), options });
      if (this.has_model(model.model_id)) standIn.el.append(note(`This widget cannot be shown: ${messageOf(error)}`));
      return standIn;
    });
    view.listenTo(model, "destroy", view.remove);
    return view as View;
  }

  async #render(model: base.WidgetModel, options: unknown): Promise<base.WidgetView> {
    const View = classOf(model.get("_view_module"), model.get("_view_name"), base.WidgetView);
    if (!View) {
      const extension = String(model.get("_model_module")).slice(0, 100);
      throw new Error(`it needs the Jupyter extension ${extension}. Only stock widgets and anywidget work here.`);
    }
    const view = new View({ model, options });
    await view.render();
    return view;
  }

  #post(message: FromWidgetFrame): void {
    if (message.type === "change") {
      this.#changesMade++;
      for (const key of keysOf(message.patch)) this.#entries.get(message.id)?.touched.set(key, this.#changesMade);
    }
    this.page.send(message);
  }

  inline_sanitize = sanitizeDescription;

  callbacks(): base.ICallbacks {
    return {};
  }

  async resolveUrl(url: string): Promise<string> {
    return url;
  }

  register_model = refuse;
  new_widget = refuse;
  new_model = refuse;
}

function refuse(): never {
  throw new Error("only the context can make widgets.");
}
