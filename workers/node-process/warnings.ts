import { process } from "../node/lifetime.js";
import { stderr } from "../node/stdio.js";
import type { Options } from "./options.js";

type Details = { type?: string; code?: string; detail?: string };

/** A warning is an event, and is printed unless an option or NODE_NO_WARNINGS says not to. */
export function installWarnings({ hidesWarnings, hidesDeprecations, hiddenWarnings }: Options): void {
  const isMuted = hidesWarnings || process.env.NODE_NO_WARNINGS === "1";

  function emitWarning(given: string | Error, second?: string | Details, third?: unknown): void {
    const details: Details = typeof second === "string" ? { type: second, code: third as string } : Object(second);
    const { type = "Warning", code, detail } = details;
    const facts = { name: type, ...(typeof code === "string" && { code }), ...(detail && { detail }) };
    const warning: Error & Details = typeof given === "string" ? Object.assign(new Error(given), facts) : given;
    if (warning.name === "DeprecationWarning" && Reflect.get(process, "noDeprecation")) return;
    process.nextTick(() => {
      const isHidden = isMuted || hiddenWarnings.some((it) => it === warning.code || it === warning.name);
      const first = `(node:${process.pid}) ${warning.code ? `[${warning.code}] ` : ""}${warning}\n`;
      if (!isHidden) stderr.write(warning.detail ? `${first}${warning.detail}\n` : first);
      process.emit("warning", warning);
    });
  }

  Object.assign(process, { emitWarning }, hidesDeprecations && { noDeprecation: true });
}
