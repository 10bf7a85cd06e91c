// Programs that have others do their work.

import { Failure, unavailable } from "../../system/errors.js";
import type { Process } from "../../system/process.js";
import { shellStatus } from "../../system/signals.js";
import { checkOperands } from "../common/operands.js";
import { readOptions, type Syntax } from "../common/options.js";
import { startProgram } from "../common/run.js";

const OWN_FAILURE = 125;
const GREP_FLAGS = [..."EFGPchHinoqvwx"];
const GREP_VALUES = [..."ABCem"];

async function run(process: Process, argv: string[]): Promise<number> {
  return shellStatus(await process.wait(await startProgram(process, { argv })));
}

/** Their options change nothing, as processes have no priorities and programs hold no output back. */
const running = (syntax: Syntax<string>) => (process: Process) => {
  const { operands } = readOptions(process.args, syntax, { optionsFirst: true });
  if (operands.length === 0) throw new Failure("missing operand", OWN_FAILURE);
  return run(process, operands);
};

export const nice = running({ adjustment: "-n --adjustment=", number: "-NUM" });
export const stdbuf = running({ input: "-i --input=", output: "-o --output=", error: "-e --error=" });

export function shasum(process: Process): Promise<number> {
  const line = readOptions(process.args, { bits: "-a --algorithm=", check: "-c --check" });
  const bits = line.value("bits") ?? "1";
  if (!["1", "224", "256", "384", "512"].includes(bits)) throw unavailable(`the algorithm ${bits}`);
  if (line.has("check") && !line.has("bits")) throw unavailable("-c without -a");
  return run(process, [`/usr/bin/sha${bits}sum`, ...(line.has("check") ? ["-c"] : []), "--", ...line.operands]);
}

/** It is given the options as words of its own, and then the files. */
const ZGREP = `options=("\${@:2:$1}"); shift $(($1 + 1)); result=1
for file; do
  /usr/bin/gzip -cdf -- "$file" | /usr/bin/grep --label="$file" "\${options[@]}"
  case \${PIPESTATUS[*]} in [12]\\ * | *\\ 2) result=2 ;; *\\ 0) [ $result = 2 ] || result=0 ;; esac
done
exit $result`;

export function zgrep(process: Process): Promise<number> {
  const spellings = [...GREP_FLAGS.map((it) => [it, `-${it}`]), ...GREP_VALUES.map((it) => [it, `-${it}=`])];
  const line = readOptions(process.args, Object.fromEntries(spellings) as Syntax<string>);
  const { operands } = line;
  const options = line.options.flatMap(([name, value]) => [`-${name}`, ...(value === undefined ? [] : [value])]);
  if (!line.has("e")) {
    checkOperands(operands, 1);
    options.push("-e", operands.shift() as string);
  }
  if (operands.length > 1) options.unshift("-H");
  const files = operands.length > 0 ? operands : ["-"];
  return run(process, ["/bin/bash", "-c", ZGREP, "zgrep", String(options.length), ...options, ...files]);
}
