import type { Context } from "../../protocol/api.js";

/** Makes a module of `source` in the guest's builtins, where code can call it as `name` and no reader sees it. */
export function defineModule(name: string, source: string): string {
  // A JSON string is a literal in Python too.
  const [module, code] = [`__import__("types").ModuleType("${name}")`, JSON.stringify(source)];
  return `(lambda b, m: (b.exec(${code}, m.__dict__), b.setattr(b, "${name}", m)))(__import__("builtins"), ${module});\n`;
}

/** Runs code that tidies up. That would wake a worker that had to be ended, and take the news of its loss from the next Run. */
export async function runIfAwake(context: Context, code: string) {
  if ((await context.info()).state === "idle") return context.run(code);
}

/** Code that writes the text which `expression` gives, whatever the reader has done to `print` or `sys.stdout`. */
export function emit(expression: string): string {
  return `__import__("sys").__stderr__.write(${expression});`;
}
