import type { Language } from "../protocol/api.js";
import type { FunctionInfo } from "../protocol/functions.js";

const IN_PYTHON =
  "In Python, `from sandtab import tools`; a call such as `tools.f(a=1)` waits and returns plain dicts and lists, " +
  "and `await asyncio.gather(tools.f.aio(a=1), tools.f.aio(a=2))` makes calls in parallel.";
const IN_SCRIPT =
  'In JavaScript, `import { tools } from "sandtab"`, then `await tools.f({ a: 1 })`, or `Promise.all` for calls in parallel.';

/** Tells a model how to call the functions, in one language or, without one, in either. */
export function manual(functions: readonly FunctionInfo[], language?: Language): string {
  const isScript = language !== undefined && language !== "python";
  const usage = language ? (isScript ? IN_SCRIPT : IN_PYTHON) : `${IN_PYTHON} ${IN_SCRIPT}`;
  const entries = functions.map(({ alias, doc, signatures }) =>
    [`tools.${alias}${signatures[isScript ? "javascript" : "python"]}`, ...(doc ? doc.split("\n") : [])].join("\n  "),
  );
  const advice =
    "Code can call the app's functions. Chain as many as you need in one run, and print only what matters.";
  return [`${advice} ${usage}`, ...entries].join("\n");
}
