import { messageOf } from "../../../src/protocol/errors.js";
import type { OpenReport } from "../../../src/protocol/kernel.js";
import { PART_NAMES } from "../../../src/protocol/npm.js";
import type { Services } from "../../shared/engine.js";
import { importBinding, type LiveImport } from "../cells.js";
import { checksum, textChecksum } from "../checksum.js";
import type { Environment } from "../environment.js";
import { isObject } from "../inspect.js";
import type { Subscription } from "../listeners.js";
import { NODE_GLOBALS } from "../modules/node-use.js";
import { graphOf, isStateful, type Module, missingExport, shortName } from "../modules/record.js";
import { ACCESSOR, type Binding } from "../namespace.js";
import { Builtins } from "./builtins.js";
import { Decoder } from "./decoder.js";
import { Encoder, type ImportPath, OverBudget } from "./encoder.js";
import { referenceOf } from "./graph.js";
import { type Contents, type Image, tooLarge, writeImage } from "./image.js";

/** How long a module gets to load again. */
const IMPORT_MS = 10_000;
/** An export larger than this is not checked for changes between saving and restoring. */
const FINGERPRINT_BYTES = 2 ** 24;

/** Saves the variables, and restores them in a new worker. Construct it before any guest code runs. */
export class Checkpoints {
  readonly #builtins: Builtins;

  constructor(
    private readonly environment: Environment,
    private readonly services: Services,
  ) {
    this.#builtins = new Builtins(
      environment.sandtab,
      (it) => !!environment.parts.loaded.node?.plainClasses.includes(it),
    );
  }

  async save(maxBytes: number): Promise<Blob> {
    const { namespace, loader, parts, listeners, prober } = this.environment;
    const node = parts.loaded.node?.save();
    const used = new Set<Module>();
    const pathTo = (module: Module, name: string | null): ImportPath => {
      used.add(module);
      return [module.specifier, name, this.#fingerprint(module, name)];
    };
    const imports = new Map<unknown, () => ImportPath>();
    for (const module of loader.imported) {
      imports.set(module.exports, () => pathTo(module, null));
      // A JSON file's value is plain data, and is saved as it now is.
      if (module.specifier.endsWith(".json")) continue;
      for (const [name, value] of Object.entries(module.exports)) {
        if (isObject(value) || typeof value === "symbol") imports.set(value, () => pathTo(module, name));
      }
    }

    const encoder = new Encoder(this.#builtins, (value) => imports.get(value), maxBytes, prober);
    const contents: Contents = {
      nodes: encoder.nodes,
      variables: [],
      listeners: [],
      modules: [],
      parts: PART_NAMES.filter((name) => parts.loaded[name]),
      env: node?.env,
      folder: this.environment.mirror.folder,
      extras: this.environment.mirror.extras,
      lostNames: [],
      notes: [...this.#notes(), ...(node?.notes ?? [])],
    };
    try {
      for (const { name, kind, value } of namespace.list()) {
        const live = namespace.readerOf(name) as LiveImport | undefined;
        const saved = live
          ? encoder.addImport(pathTo(live.module, live.exported))
          : value === ACCESSOR
            ? undefined
            : encoder.add(value);
        if (saved === undefined) contents.lostNames.push(name);
        else contents.variables.push({ name, kind, value: saved });
      }
      for (const { topic, runId, listener } of listeners.subscriptions) {
        contents.listeners.push({ topic, runId, value: encoder.add(listener) });
      }
    } catch (error) {
      throw error instanceof OverBudget ? tooLarge(maxBytes) : error;
    } finally {
      prober.close();
    }
    contents.modules = [...new Set([...used].map(({ specifier }) => specifier))];
    return writeImage(contents, encoder.binary, maxBytes);
  }

  async restore(image: Image): Promise<OpenReport> {
    const { namespace, scripts, prober } = this.environment;
    const { variables, nodes, lostNames, notes } = image.contents;
    this.environment.mirror.folder = image.contents.folder;
    this.environment.mirror.restoreExtras(image.contents.extras);
    await this.#loadParts(image.contents, notes);
    const modules = await this.#importAgain(image.contents.modules, notes);
    const decoder = new Decoder(image, this.#builtins, scripts, prober, ([specifier, name, fingerprint]) => {
      const module = modules.get(specifier);
      if (!module || fingerprint !== this.#fingerprint(module, name)) throw new Error("The export is not what it was");
      if (name !== null && !(name in module.exports)) throw missingExport(module, name);
      return name === null ? module.exports : module.exports[name];
    });

    const bindings: Binding[] = [];
    for (const { name, kind, value } of variables) {
      if (!decoder.isWhole(value)) lostNames.push(name);
      else if (kind !== "live") bindings.push({ name, kind, value: decoder.valueOf(value) });
      else {
        const [specifier, exported] = (nodes[referenceOf(value) ?? -1]?.a ?? []) as [string, string];
        bindings.push(importBinding(modules.get(specifier) as Module, name, exported));
      }
    }
    namespace.bind(bindings);
    notes.push(...this.#restoreListeners(image.contents.listeners, decoder));
    return { lostNames: lostNames.sort(), notes };
  }

  /** Returns a note for each topic that lost a listener. */
  #restoreListeners(saved: Contents["listeners"], decoder: Decoder): string[] {
    const { subscriptions } = this.environment.listeners;
    // Modules that were loaded again have subscribed again, but the checkpoint says who was listening.
    subscriptions.clear();
    const lost = new Set<string>();
    for (const { topic, runId, value } of saved) {
      if (value === undefined || !decoder.isWhole(value)) lost.add(topic);
      else subscriptions.add({ topic, runId, listener: decoder.valueOf(value) as Subscription["listener"] });
    }
    return [...lost].map((topic) => `A listener for ${JSON.stringify(topic)} could not be saved, and is gone.`);
  }

  async #loadParts({ parts: names, env = {} }: Contents, notes: string[]): Promise<void> {
    const { parts } = this.environment;
    await Promise.all(names.map((name) => parts.load(name).catch((error) => notes.push(messageOf(error)))));
    parts.loaded.node?.restore(env);
  }

  async #importAgain(specifiers: string[], notes: string[]): Promise<Map<string, Module>> {
    const { loader, supervisor, restoring } = this.environment;
    const modules = new Map<string, Module>();
    restoring.now = true;
    for (const specifier of specifiers) {
      this.services.stop.arm(IMPORT_MS);
      try {
        const module = await supervisor.run(() => loader.loadAgain(specifier));
        modules.set(specifier, module);
        if (isStateful(module)) {
          notes.push(`The module ${shortName(specifier)} was loaded again, so any state inside it starts afresh.`);
        }
      } catch {
        notes.push(`The module ${shortName(specifier)} could not be loaded again.`);
      }
    }
    restoring.now = false;
    this.services.stop.arm(Infinity);
    return modules;
  }

  /** A hash that changes when a file of the module is edited, or when the data that it exports as `name` changes. */
  #fingerprint(module: Module, name: string | null): number {
    const values = name === null ? Object.values(module.exports) : [module.exports[name]];
    const encoder = new Encoder(this.#builtins, () => undefined, FINGERPRINT_BYTES);
    const files = graphOf(module).map(({ file }) => file?.checksum);
    try {
      // Functions that cannot be saved are left out, since a later build may add some to its own modules.
      const data = values.map((value) => encoder.add(value)).filter((it) => it !== undefined);
      const bytes = encoder.binary.map((part) => (part instanceof Uint8Array ? checksum(part) : 0));
      return textChecksum(JSON.stringify([files, data, encoder.nodes, bytes]));
    } catch {
      return textChecksum(JSON.stringify(files));
    }
  }

  #notes(): string[] {
    const timers = this.environment.timers.count();
    const variables = new Set(this.environment.namespace.list().map(({ name }) => name));
    const changed = this.#builtins.altered((name) => variables.has(name) || NODE_GLOBALS.includes(name));
    const altered = [...new Set([...changed, ...this.environment.intrinsics.altered])];
    return [
      ...(timers > 0 ? [`${timers === 1 ? "A pending timer was" : `${timers} pending timers were`} cancelled.`] : []),
      ...(altered.length > 0 ? [`Changes to ${altered.join(", ")} were not kept.`] : []),
      ...(this.environment.outside.isEmpty("tmp") ? [] : ["The files in /tmp were not kept."]),
    ];
  }
}
