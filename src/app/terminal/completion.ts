import { quote, type ShellSession } from "./shell-session.js";

/** The last word, in which a backslash or an open quotation mark may protect spaces. */
const LAST_WORD = /(?:^|[\s=<>|;&(])((?:\\.|'[^']*'|"[^"]*"|[^\s=<>|;&('"\\])*(?:(['"])(?:(?!\2).)*)?)$/s;
const STARTS_COMMAND = /(^|[|;&(])\s*$/;

export interface Completion {
  /** What to type at the cursor. */
  addition: string;
  /** The names that fit, if there are several. */
  choices: string[];
}

/** Completes a path, or a program's name where a command starts. */
export async function complete(session: Pick<ShellSession, "ask">, before: string): Promise<Completion> {
  const [, word = "", openQuote] = LAST_WORD.exec(before) ?? [];
  const typed = word.replace(/\\(.)|'([^']*)'?|"([^"]*)"?/gs, "$1$2$3");
  const isProgram = !typed.includes("/") && STARTS_COMMAND.test(before.slice(0, before.length - word.length));
  const pattern = isProgram ? `/usr/bin/${quote(typed)}*` : `${quote(typed).replace(/^'~\//, "~/'")}*`;
  const list = `for p in ${pattern}; do [ -d "$p" ] && end=/ || end=; printf '%s\\0' "\${p##*/}$end"; done`;
  const names = (await session.ask(`shopt -s nullglob; ${list}`)).stdout.split("\0").slice(0, -1);
  const [first] = names;
  if (first === undefined) return { addition: "", choices: [] };

  let shared = [...first];
  while (!names.every((name) => name.startsWith(shared.join("")))) shared = shared.slice(0, -1);
  const rest = shared.join("").slice(typed.length - typed.lastIndexOf("/") - 1);
  const ending = names.length === 1 && !first.endsWith("/") ? `${openQuote ?? ""} ` : "";
  return { addition: protect(rest, openQuote) + ending, choices: names.length > 1 ? names : [] };
}

/** A file's name is anyone's text, and must stay one word that does nothing. */
function protect(text: string, openQuote = ""): string {
  const special = openQuote ? /[\p{Cc}'"\\$`]/gu : /[^\p{L}\p{N}\p{M}_./,:@%+-]/gu;
  return text.replace(special, (char) => {
    const escaped = /\p{Cc}/u.test(char) ? `$'\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}'` : `\\${char}`;
    return openQuote + escaped + openQuote;
  });
}
