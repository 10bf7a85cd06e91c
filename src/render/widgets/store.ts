import type { Context } from "../../protocol/api.js";
import { messageOf } from "../../protocol/errors.js";
import { isRecord } from "../../protocol/nbformat.js";
import { isModel, isPatch, reachable, type WidgetModel, type WidgetPatch } from "../../protocol/widgets.js";
import type { CustomMessage } from "./messages.js";
import { patched } from "./patches.js";

/** The guest's end is workers/python/guest/_sandtab/widgets. */
const TOPIC = "sandtab.widgets";
/** Past this many, the models that no view shows are forgotten. */
const SPARE_MODELS = 5000;
const MOST_WAITING = 1000;

/** One output that shows a widget. */
export interface Watcher {
  readonly root: string;
  /** These models have changed, or what is known of their being live has. */
  changed(ids: ReadonlySet<string>): void;
  heard(message: CustomMessage): void;
  /** Something for this model did not reach the context. */
  refused(id: string, reason: string): void;
}

type Change = { id: string; patch: WidgetPatch };
type Outgoing = Change | CustomMessage | { show: Set<string> };

/**
 * The widgets of one context, for all their views in this tab. The guest has the truth. What a person has changed is
 * laid over it until the guest has had the change, so views agree at once and end with the guest's value.
 */
export class WidgetStore {
  readonly #models = new Map<string, WidgetModel>();
  /** Changes that came before the output that shows their model did. */
  readonly #early = new Map<string, WidgetPatch>();
  readonly #isLive = new Map<string, boolean>();
  readonly #watchers = new Set<Watcher>();
  /** One at a time goes to the guest, so that values which a slow callback has no time for are merged here. */
  readonly #waiting: Outgoing[] = [];
  #underWay?: Outgoing;
  #answered = new Set<string>();
  #changed = new Set<string>();
  #serial?: number;
  #pruneAt = SPARE_MODELS;
  #unsubscribe?: () => void;

  constructor(private readonly context: Pick<Context, "send" | "on"> | undefined) {}

  /** `look` stands for the widget until the context has answered, and for good if that no longer has it. */
  watch(watcher: Watcher, look: Map<string, WidgetModel>): () => void {
    this.#unsubscribe ??= this.context?.on(TOPIC, (data, buffers) => this.#hear(data, buffers));
    for (const [id, model] of look) {
      if (!this.#models.has(id)) this.#models.set(id, patched(model, this.#early.get(id) ?? { state: {} }));
    }
    this.#watchers.add(watcher);
    this.#ask([watcher.root]);
    return () => {
      this.#watchers.delete(watcher);
      if (this.#watchers.size > 0) return;
      this.#unsubscribe?.();
      this.#unsubscribe = this.#serial = undefined;
      for (const known of [this.#models, this.#early, this.#isLive]) known.clear();
    };
  }

  /** Undefined until the context has answered. */
  isLive(root: string): boolean | undefined {
    return this.context ? this.#isLive.get(root) : false;
  }

  /** As the guest last told of them. */
  confirmed(root: string): Map<string, WidgetModel> {
    return reachable(root, (id) => this.#models.get(id));
  }

  /** With the changes that are still on their way. */
  current(root: string): Map<string, WidgetModel> {
    const changes = [this.#underWay, ...this.#waiting].filter((it) => it !== undefined && "patch" in it);
    return reachable(root, (id) => {
      const model = this.#models.get(id);
      return model && changes.reduce((sum, change) => (change.id === id ? patched(sum, change.patch) : sum), model);
    });
  }

  change(id: string, patch: WidgetPatch): void {
    // A click must find the values that were set before it, so nothing is merged across one.
    const last = this.#waiting.findLast((it) => "content" in it || ("patch" in it && it.id === id));
    if (last && "patch" in last) last.patch = patched(last.patch, patch);
    else this.#enqueue({ id, patch });
    this.#tell(id);
  }

  message(message: CustomMessage): void {
    this.#enqueue(message);
  }

  #ask(roots: string[]): void {
    const request = this.#waiting.find((it) => "show" in it);
    if (request) for (const root of roots) request.show.add(root);
    else this.#enqueue({ show: new Set(roots) });
  }

  #askForAll(): void {
    this.#ask([...this.#watchers].map(({ root }) => root));
  }

  #enqueue(outgoing: Outgoing): void {
    if (!this.context) return;
    if ("id" in outgoing && this.#waiting.length >= MOST_WAITING) {
      for (const watcher of this.#watchers) watcher.refused(outgoing.id, "Too many others are waiting.");
    } else if (this.#waiting.push(outgoing) === 1) queueMicrotask(() => this.#drain());
  }

  async #drain(): Promise<void> {
    while (!this.#underWay && this.#waiting.length > 0) {
      const outgoing = this.#waiting.shift() as Outgoing;
      this.#underWay = outgoing;
      this.#answered = new Set();
      const failure = await this.#send(outgoing).catch(messageOf);
      this.#underWay = undefined;
      this.#conclude(outgoing, failure);
    }
  }

  async #send(outgoing: Outgoing): Promise<undefined> {
    if ("show" in outgoing) await this.context?.send(TOPIC, { show: [...outgoing.show] });
    else if ("patch" in outgoing) await this.context?.send(TOPIC, { id: outgoing.id, ...outgoing.patch });
    else await this.context?.send(TOPIC, { id: outgoing.id, content: outgoing.content }, outgoing.buffers);
  }

  /** The guest names each widget that it has before `send` resolves. A restarted one does not even listen. */
  #conclude(outgoing: Outgoing, failure: string | undefined): void {
    if ("show" in outgoing) {
      for (const root of outgoing.show) if (!this.#answered.has(root)) this.#setLive(root, false);
      return;
    }
    this.#tell(outgoing.id);
    if (failure) for (const watcher of this.#watchers) watcher.refused(outgoing.id, failure);
    if (failure || !this.#answered.has(outgoing.id)) this.#askForAll();
  }

  #hear(data: unknown, buffers: Uint8Array[]): void {
    const { serial, models, live, custom } = isRecord(data) ? data : ({} as Record<string, unknown>);
    if (typeof serial !== "number" || !isRecord(models)) return;
    // The context has gone back to an earlier state, or a message was lost.
    if (this.#serial !== undefined && serial !== this.#serial + 1) this.#askForAll();
    this.#serial = serial;
    for (const [id, value] of Object.entries(models)) this.#apply(id, value);
    for (const id of Array.isArray(live) ? live : []) {
      this.#answered.add(id);
      if (this.#models.has(id)) this.#setLive(id, true);
    }
    if (this.#models.size + this.#early.size > this.#pruneAt) this.#prune();
    if (!isRecord(custom) || typeof custom.id !== "string") return;
    this.#tellNow();
    for (const watcher of this.#watchers) watcher.heard({ id: custom.id, content: custom.content, buffers });
  }

  #apply(id: string, value: unknown): void {
    const known = this.#models.get(id);
    if (value === null) this.#models.delete(id);
    else if (isModel(value)) this.#models.set(id, value);
    else if (!isPatch(value)) return;
    else if (known) this.#models.set(id, patched(known, value));
    else this.#early.set(id, patched(this.#early.get(id) ?? { state: {} }, value));
    // A widget that its code closed is not lost, so its views say nothing.
    if (value === null && known) this.#isLive.set(id, true);
    this.#tell(id);
  }

  #setLive(id: string, isLive: boolean): void {
    if (this.#isLive.get(id) === isLive || (!isLive && this.#isLive.get(id) && !this.#models.has(id))) return;
    this.#isLive.set(id, isLive);
    this.#tell(id);
  }

  #prune(): void {
    const shown = new Set([...this.#watchers].flatMap(({ root }) => [root, ...this.confirmed(root).keys()]));
    for (const known of [this.#models, this.#early, this.#isLive]) {
      for (const id of known.keys()) if (!shown.has(id)) known.delete(id);
    }
    this.#pruneAt = shown.size + SPARE_MODELS;
  }

  #tell(id: string): void {
    if (this.#changed.size === 0) queueMicrotask(() => this.#tellNow());
    this.#changed.add(id);
  }

  #tellNow(): void {
    const ids = this.#changed;
    this.#changed = new Set();
    if (ids.size > 0) for (const watcher of this.#watchers) watcher.changed(ids);
  }
}

const stores = new WeakMap<Context, WidgetStore>();

export function storeOf(context: Context | undefined): WidgetStore {
  const store = (context && stores.get(context)) ?? new WidgetStore(context);
  if (context) stores.set(context, store);
  return store;
}
