import { Failure } from "../../system/errors.js";

/** Each option's spellings. The first is its name, and ends in "=" if it takes a value. */
const OPTIONS = [
  ...["save-dev D dev", "save-prod P", "save-optional O", "save-peer", "save-exact E", "no-save", "no-package-lock"],
  ...["package-lock-only", "production", "omit=", "legacy-peer-deps", "global g", "prefix= C", "silent s quiet q"],
  ...["if-present", "ignore-scripts", "workspace= w", "workspaces ws", "all a", "depth=", "json", "version v"],
  ...["package= p", "call= c", "no no-install", "help h", "loglevel="],
  // These change nothing here.
  ...["yes y", "save S", "force f", "no-audit", "no-fund", "no-progress", "no-color", "no-optional", "prefer-offline"],
  ...["no-update-notifier", "include=", "verbose", "audit", "fund", "progress"],
].map((it) => it.split(" "));

export class Arguments {
  readonly words: string[] = [];
  readonly #values = new Map<string, string[]>();

  /** With `optionsFirst`, whatever follows the first word is a word too, as for npx. */
  constructor(args: string[], optionsFirst = false) {
    const rest = [...args];
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      const [, dashes, spelled = "", attached] = /^(--?)([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
      if (word === "--") this.words.push(...rest.splice(0));
      else if (!dashes) this.words.push(word, ...(optionsFirst ? rest.splice(0) : []));
      else if (dashes === "-" && !find(spelled) && [...spelled].every(find))
        rest.unshift(...[...spelled].map((it) => `-${it}`));
      else {
        const name = find(spelled);
        if (!name)
          throw new Failure(
            `option ${dashes}${spelled} is not available in Sandtab. A script's own options go after "--"`,
          );
        const value = name.endsWith("=") ? (attached ?? rest.shift() ?? "") : (attached ?? "true");
        const key = name.replace("=", "");
        this.#values.set(key, [...this.values(key), value]);
      }
    }
  }

  has(name: string): boolean {
    return (this.value(name) ?? "false") !== "false";
  }

  value(name: string): string | undefined {
    return this.values(name).at(-1);
  }

  values(name: string): string[] {
    return this.#values.get(name) ?? [];
  }

  get isSilent(): boolean {
    return this.has("silent") || this.value("loglevel") === "silent";
  }
}

function find(spelled: string): string | undefined {
  return OPTIONS.find((spellings) => spellings.some((it) => it.replace("=", "") === spelled))?.[0];
}
