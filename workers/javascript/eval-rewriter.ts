import type { Intrinsics } from "./intrinsics.js";
import { rewriteEval } from "./rewrite/eval.js";
import { type Scripts, startOf } from "./scripts.js";

/** Whatever could loop, recurse, catch a stop or load more code. A method or a `switch` shows as a `{` after a `)`. */
const MAY_RUN_AWAY =
  /\b(?:for|while|function|class|catch|finally|import|eval)\b|=>|\)\s*(?:\{|\/[/*])|<!--|-->|[^\0-[\]-\x7f]/;
const MAY_ASSIGN = /[^=!<>]=(?!=)|<<=|>>=|\+\+|--/;
const WORD = /[a-z_$][\w$]*/gi;
const CACHED_TEXTS = 100;
const CACHED_CHARS = 100_000;
const LABEL = "<eval>";

interface Rewritten {
  locals: string;
  code: string;
  /** Whether each global that the text assigns was locked, which the code depends on. */
  locks: [name: string, wasLocked: boolean][];
}

/** Rewrites the text given to `eval`. The same text gives the same code, so that the engine's own cache works too. */
export class EvalRewriter {
  readonly #cache = new Map<string, Rewritten>();
  readonly #rewriteAnew: (source: string, locals: string) => string;

  constructor(
    private readonly scripts: Scripts,
    private readonly isLocked: (name: string) => boolean,
    intrinsics: Intrinsics,
  ) {
    this.#rewriteAnew = intrinsics.shield((source, locals) => this.#parse(source, locals));
  }

  /** `locals` are the names that the text sees besides the globals, joined by commas. */
  rewrite(source: string, locals: string): string {
    const known = this.#cache.get(source);
    if (known?.locals === locals && this.#holds(known)) return known.code;
    if (MAY_RUN_AWAY.test(source)) return this.#rewriteAnew(source, locals);
    const words = (MAY_ASSIGN.test(source) && source.match(WORD)) || [];
    if (words.some(this.isLocked)) return this.#rewriteAnew(source, locals);
    const locks = words.map((word): [string, boolean] => [word, false]);
    return this.#remember(source, { locals, code: this.scripts.labelUnchanged(source, LABEL), locks });
  }

  #holds({ locks }: Rewritten): boolean {
    return locks.every((lock) => this.isLocked(lock[0]) === lock[1]);
  }

  #parse(source: string, locals: string): string {
    const locks: Rewritten["locks"] = [];
    const isLocked = (name: string) => {
      locks.push([name, this.isLocked(name)]);
      return this.isLocked(name);
    };
    try {
      const rewritten = rewriteEval(source, locals ? locals.split(",") : [], isLocked);
      return this.#remember(source, { locals, code: this.scripts.register(rewritten, startOf(LABEL), false), locks });
    } catch {
      // Text that does not parse goes to `eval` unchanged, so that the error is the engine's own.
      return source;
    }
  }

  #remember(source: string, rewritten: Rewritten): string {
    if (this.#cache.size >= CACHED_TEXTS) this.#cache.clear();
    if (source.length <= CACHED_CHARS) this.#cache.set(source, rewritten);
    return rewritten.code;
  }
}
