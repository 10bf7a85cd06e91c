import type { Context } from "../../protocol/api.js";
import type { Member } from "../member.js";
import { precedes } from "../member.js";

/**
 * Starts each attempt at an exercise without the names that the last one made. An answer that misspells its function
 * would otherwise pass on the strength of an earlier answer.
 */
export class Attempts {
  readonly #made = new Map<Member, Set<string>>();
  #before = new Set<string>();

  constructor(private readonly context: Context) {}

  /** Call it before any cell of the context runs. */
  async begin(cell: Member, code: string): Promise<void> {
    // A name that a cell further up comes to use is no longer the exercise's alone.
    for (const [exercise, names] of this.#made) {
      if (precedes(cell, exercise)) for (const word of code.match(/[\p{ID_Continue}$]+/gu) ?? []) names.delete(word);
    }
    if (!cell.markup.test) return;
    const present = await this.#names();
    const stale = present.filter((name) => this.#made.get(cell)?.has(name));
    if (stale.length > 0) await this.context.run(unbind(stale, cell.markup.language));
    this.#before = new Set(present.filter((name) => !stale.includes(name)));
  }

  async end(cell: Member): Promise<void> {
    // A worker that had to be ended is left asleep, so that the next Run finds out what it lost.
    if (!cell.markup.test || (await this.context.info()).state !== "idle") return;
    this.#made.set(cell, new Set((await this.#names()).filter((name) => !this.#before.has(name))));
  }

  forget(cell: Member): void {
    this.#made.delete(cell);
  }

  /** Those that code can spell. A guest can also bind others, such as `globals()["a b"]`. */
  async #names(): Promise<string[]> {
    const names = (await this.context.variables()).map(({ name }) => name);
    return names.filter((name) => /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name));
  }
}

/** JavaScript cannot remove a `let` or a `const`, but it can declare one again with no value. */
function unbind(names: string[], language: string): string {
  return language === "python" ? `del ${names}` : `var ${names.map((name) => `${name} = undefined`)};`;
}
