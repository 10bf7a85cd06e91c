// To V8 a process's code is all evaluated text. Tools that read a trace's frames are given the files' own places.

import type { Child } from "../javascript/modules/parts.js";

type Prepare = (error: unknown, sites: object[]) => unknown;

/** What the engine can be asked as it stands. */
const PASSED_ON = `getThis getTypeName getFunction getMethodName isToplevel isNative isConstructor isAsync isPromiseAll
  getPromiseIndex getPosition`.split(/\s+/);

/** Its methods are on its prototype, where source-map-support looks for them. */
class CallSite {
  readonly #native: Record<string, () => unknown>;
  readonly #place: string[];

  constructor(native: object, place: string) {
    this.#native = native as never;
    this.#place = /^(.*?):(\d+)(?::(\d+))?$/s.exec(place) ?? [];
  }

  static {
    for (const name of PASSED_ON) {
      Object.defineProperty(CallSite.prototype, name, {
        value(this: CallSite) {
          return this.#native[name]?.();
        },
      });
    }
  }

  getFileName(): string | undefined {
    return this.#place[1];
  }

  getScriptNameOrSourceURL(): string | undefined {
    return this.#place[1];
  }

  getLineNumber(): number {
    return Number(this.#place[2]);
  }

  getColumnNumber(): number {
    return Number(this.#place[3] ?? 1);
  }

  getFunctionName(): unknown {
    const name = this.#native.getFunctionName?.();
    return name === "eval" ? null : name;
  }

  isEval(): boolean {
    return false;
  }

  getEvalOrigin(): undefined {}

  toString(): string {
    const name = this.getFunctionName();
    return name ? `${name} (${this.#place[0]})` : `${this.#place[0]}`;
  }
}

/** Only V8 has the hook. Code that saves it and puts it back gets the same function again. */
export function mapCallSites({ locate }: Child): void {
  let hook: unknown = Reflect.get(Error, "prepareStackTrace");
  if (typeof hook !== "function") return;
  const usual = hook;
  const ready = new WeakSet<object>([hook]);
  const toGuests = (sites: object[]) =>
    sites.flatMap((site) => {
      const place = site instanceof CallSite ? undefined : locate(String(site));
      return site instanceof CallSite ? site : place && !place.startsWith(":") ? new CallSite(site, place) : [];
    });
  Object.defineProperty(Error, "prepareStackTrace", {
    configurable: true,
    get: () => hook,
    set(given: Prepare | undefined) {
      if (typeof given !== "function") hook = usual;
      else if (ready.has(given)) hook = given;
      else {
        hook = (error: unknown, sites: object[]) => given(error, toGuests(sites));
        ready.add(hook as Prepare);
      }
    },
  });
}
