import library from "virtual:frame/widgets/manager";
import { modelsOf, toWidgetState, type WidgetModel } from "../../protocol/widgets.js";
import { h, note } from "../dom.js";
import type { RenderOptions } from "../options.js";
import { gateScripts } from "../sealed/gate.js";
import { sealedView } from "../sealed/view.js";
import { TextView } from "../text.js";
import { Feed } from "./feed.js";
import type { CustomMessage } from "./messages.js";
import { patched } from "./patches.js";
import { storeOf, type Watcher, type WidgetStore } from "./store.js";

const TAG = "sandtab-widget";
const SAVE_MS = 300;
const ROW_HEIGHT = 32;

export interface WidgetOutput {
  root: string;
  /** What should be a `WidgetState`. One that lacks `root` says that the widget was closed. */
  look: unknown;
  plain: string;
}

/** One output's widget: its frame, what there is to say about it, and the saving of its look. */
class WidgetView implements Watcher {
  readonly root: string;
  readonly #store: WidgetStore;
  readonly #frame = h("div");
  readonly #question = h("div");
  readonly #remark = h("div", { role: "status" });
  #look: unknown;
  #models = new Map<string, WidgetModel>();
  #feed?: Feed;
  #scripts: "none" | "asked" | "allowed" = "none";
  #wasLive?: boolean;
  #saveTimer?: ReturnType<typeof setTimeout>;
  #unwatch?: () => void;

  constructor(
    private readonly element: HTMLElement,
    private readonly output: WidgetOutput,
    private readonly options: RenderOptions,
  ) {
    this.root = output.root;
    this.#look = output.look;
    this.#store = storeOf(options.context);
    element.append(this.#frame, this.#question, this.#remark);
  }

  start(): void {
    this.#unwatch ??= this.#store.watch(this, modelsOf(this.#look));
    this.#update();
  }

  stop(): void {
    if (this.#saveTimer) this.#save();
    this.#unwatch?.();
    this.#unwatch = undefined;
  }

  changed(ids: ReadonlySet<string>): void {
    if (![...ids].some((id) => id === this.root || this.#models.has(id))) return;
    this.#update();
    if (this.options.onWidgetState && this.#wasLive) this.#saveTimer ??= setTimeout(() => this.#save(), SAVE_MS);
  }

  heard(message: CustomMessage): void {
    this.#feed?.forward(message);
  }

  refused(id: string, reason: string): void {
    if (this.#models.has(id)) this.#remark.replaceChildren(note(`The widget's last change failed. ${reason}`));
  }

  #update(): void {
    this.#models = this.#store.current(this.root);
    const isLive = this.#store.isLive(this.root);
    if (isLive !== this.#wasLive) this.#remark.replaceChildren(...(isLive === false ? this.#whenLost() : []));
    this.#wasLive = isLive;
    if (this.#models.size === 0) this.#frame.replaceChildren();
    else if (!this.#frame.firstChild) this.#openFrame();
    this.element.hidden = this.#models.size === 0 && !this.#remark.firstChild;
    this.#feed?.update(this.#models);
    const hasScript = [...this.#models.values()].some((model) => model.model_module === "anywidget");
    if (hasScript && this.#scripts === "none" && isLive !== undefined) void this.#askForScripts(isLive);
  }

  #whenLost(): HTMLElement[] {
    if (this.#models.size > 0) return [note("This is how the widget last looked. Run its cell to use it.")];
    if (this.#look) return [];
    return [new TextView(this.output.plain, {}).element, note("Run the cell to see this widget.")];
  }

  #openFrame(): void {
    const runsScripts = this.#scripts === "allowed";
    const frame = sealedView({
      library,
      title: "widget",
      height: this.#frame.offsetHeight || ROW_HEIGHT,
      tier: runsScripts ? "script" : "data",
      keep: runsScripts,
      connect: (send) => {
        const feed = new Feed(this.#store, this.root, send);
        this.#feed = feed;
        feed.update(this.#models);
        send({ type: "draw", root: this.root, runsScripts });
        return {
          receive: (data) => {
            if (this.#wasLive) this.#remark.replaceChildren();
            feed.receive(data);
          },
          closed: () => {
            if (this.#feed === feed) this.#feed = undefined;
          },
        };
      },
    });
    this.#frame.replaceChildren(frame);
  }

  /** Until scripts are allowed, the frame draws the stock widgets and leaves out the others. */
  async #askForScripts(isLive: boolean): Promise<void> {
    this.#scripts = "asked";
    const info = isLive ? await this.options.context?.info().catch(() => undefined) : undefined;
    await gateScripts(this.#question, this.options, { isFresh: isLive, hasOpenNetwork: info?.network === "*" });
    this.#scripts = "allowed";
    this.#openFrame();
  }

  #save(): void {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    const look = toWidgetState([...this.#store.confirmed(this.root)].map(([id, model]) => [id, withoutSecret(model)]));
    if (isSameJson(look, this.#look)) return;
    this.#look = look;
    this.options.onWidgetState?.(this.root, look);
  }
}

function withoutSecret(model: WidgetModel): WidgetModel {
  return model.model_name === "PasswordModel" ? patched(model, { state: { value: "" } }) : model;
}

/** Whatever the order of their keys, so that merely showing a widget does not change its notebook. */
function isSameJson(a: unknown, b: unknown): boolean {
  if (a === b || !(a instanceof Object && b instanceof Object)) return a === b;
  return Object.keys({ ...a, ...b }).every((key) => isSameJson(Reflect.get(a, key), Reflect.get(b, key)));
}

/** An element that follows its widget for as long as it is in a document. */
export function widgetView(output: WidgetOutput, options: RenderOptions): HTMLElement {
  if (!customElements.get(TAG)) {
    customElements.define(
      TAG,
      class extends HTMLElement {
        view?: WidgetView;

        connectedCallback() {
          if (this.isConnected) this.view?.start();
        }

        disconnectedCallback() {
          this.view?.stop();
        }
      },
    );
  }
  const element = document.createElement(TAG);
  return Object.assign(element, { view: new WidgetView(element, output, options) });
}
