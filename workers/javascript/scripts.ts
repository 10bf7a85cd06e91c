import type { Realm } from "./realm.js";
import { originalColumn } from "./rewrite/marks.js";
import type { Origin } from "./rewrite/portable.js";

/** How many scripts that left no function behind are remembered, for errors that outlive them. */
const RECENT_SCRIPTS = 100;
const PLAIN_ID = 0;
/** Stands for all text that `eval` is given as it is, whose places need no mapping. */
const UNCHANGED_ID = 1;
const LOCATION = /sandtab:\/\/(\d+)\/([^:\s]*):(\d+):(\d+)/;
const LINE_BREAK = /\r\n?|[\n\u2028\u2029]/;

interface Script {
  code: string;
  origin: Origin;
}

/** Names the rewritten code that the engine runs, and maps places in it back to what the user wrote. */
export class Scripts {
  readonly #known = new Map<number, Script>();
  readonly #recent: number[] = [];
  #plain: Script | undefined;
  #lastId = UNCHANGED_ID;

  constructor(private readonly realm: Realm) {}

  evaluate(code: string, origin: Origin, lasting: boolean): unknown {
    return this.realm.evaluate(this.register(code, origin, lasting));
  }

  /** For code that was not rewritten. Its name never varies, so the engine need not compile the same text twice. */
  evaluatePlain(code: string, label: string): unknown {
    this.#plain = { code, origin: startOf(label) };
    return this.realm.evaluate(`${code}\n//# sourceURL=sandtab://${PLAIN_ID}/`);
  }

  /** Returns text that was not rewritten with its name attached, and remembers nothing. */
  labelUnchanged(code: string, label: string): string {
    return `${code}\n//# sourceURL=sandtab://${UNCHANGED_ID}/${label}`;
  }

  /** Returns the code with its name attached. */
  register(code: string, origin: Origin, lasting: boolean): string {
    const id = ++this.#lastId;
    this.#known.set(id, { code, origin });
    if (!lasting && this.#recent.push(id) > RECENT_SCRIPTS) this.#known.delete(this.#recent.shift() ?? id);
    return `${code}\n//# sourceURL=sandtab://${id}/${encodeURIComponent(origin.label).replaceAll("'", "%27")}`;
  }

  /** The code that is remembered, the newest first. */
  texts(): string[] {
    return Array.from(this.#known.values(), ({ code }) => code).reverse();
  }

  /** Gives "label:line:column" for a stack frame in guest code. */
  locate(frame: string): string | undefined {
    const match = LOCATION.exec(frame);
    if (!match) return;
    const [label, line, column] = [decodeURIComponent(match[2] ?? ""), Number(match[3]), Number(match[4]) - 1];
    const id = Number(match[1]);
    if (id === UNCHANGED_ID) return `${label}:${line}:${column + 1}`;
    const script = id === PLAIN_ID ? this.#plain : this.#known.get(id);
    if (!script) return `${label}:${line}`;
    const { code, origin } = script;
    const original = originalColumn(code.split(LINE_BREAK, line)[line - 1] ?? "", column);
    return `${origin.label}:${origin.line + line - 1}:${original + (line === 1 ? origin.column : 0) + 1}`;
  }
}

export function startOf(label: string): Origin {
  return { label, line: 1, column: 0 };
}

/** Parses by way of `rewrite`, and makes the parser's complaint into an error that shows the user's line. */
export function parsing<T>(source: string, label: string, rewrite: () => T): T {
  try {
    return rewrite();
  } catch (cause) {
    const { loc, message } = cause as SyntaxError & { loc?: { line: number; column: number } };
    if (!loc) throw cause;
    const error = new SyntaxError(message.replace(/ \(\d+:\d+\)$/, ""));
    const from = Math.max(0, loc.column - 60);
    const excerpt = (source.split(LINE_BREAK, loc.line)[loc.line - 1] ?? "").slice(from, from + 120);
    const caret = `${excerpt.slice(0, loc.column - from).replace(/[^\t]/g, " ")}^`;
    error.stack = `SyntaxError: ${error.message}\n    at ${label}:${loc.line}:${loc.column + 1}\n\n${excerpt}\n${caret}`;
    throw error;
  }
}
