import { unavailable } from "../../system/errors.js";
import type { Process } from "../../system/process.js";
import { decode } from "../../system/text.js";
import { linesOf, wholeLines } from "../common/input.js";
import { checkOperands, quote } from "../common/operands.js";
import { readOptions } from "../common/options.js";

const VARIABLE = /\$(?:([a-z_]\w*)|\{([a-z_]\w*)\})/gi;

export async function envsubst(process: Process): Promise<number> {
  const { operands } = readOptions(process.args, {});
  checkOperands(operands, 0, 1);
  const wanted =
    operands.length > 0 && Array.from(`${operands[0]}`.matchAll(VARIABLE), ([, bare, braced]) => bare ?? braced);
  const fill = (text: string, bare?: string, braced = "") => {
    const name = bare ?? braced;
    if (wanted && !wanted.includes(name)) return text;
    return Object.hasOwn(process.env, name) ? (process.env[name] as string) : "";
  };
  for await (const bytes of wholeLines(process.stdin)) await process.print(decode(bytes).replace(VARIABLE, fill));
  return 0;
}

export async function factor(process: Process): Promise<number> {
  const { operands } = readOptions(process.args, {});
  let status = 0;
  async function answer(words: string[]): Promise<void> {
    for (const word of words) {
      if (/^\s*\+?\d+$/.test(word))
        await process.print(`${[`${Number(word)}:`, ...(await factorsOf(process, word))].join(" ")}\n`);
      else {
        await process.warn(`${quote(word)} is not a valid positive integer`);
        status = 1;
      }
    }
  }
  if (operands.length > 0) await answer(operands);
  else for await (const { lines } of linesOf(process.stdin)) await answer(lines.join(" ").match(/\S+/g) ?? []);
  return status;
}

async function factorsOf(process: Process, word: string): Promise<number[]> {
  let rest = Number(word);
  if (!Number.isSafeInteger(rest)) throw unavailable(`a number as large as ${word}`);
  const found: number[] = [];
  for (let divisor = 2; divisor * divisor <= rest; divisor += divisor === 2 ? 1 : 2) {
    for (; rest % divisor === 0; rest /= divisor) found.push(divisor);
    if (divisor % 4096 === 1 && process.mustPause()) await process.pause();
  }
  return rest > 1 ? [...found, rest] : found;
}
