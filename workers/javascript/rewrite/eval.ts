import { type Options, parse } from "acorn";
import { redirectDynamicCode } from "./calls.js";
import { Draft, PARSING } from "./draft.js";
import { guardGlobals } from "./global-guards.js";
import { HOOKS } from "./marks.js";
import { addStopChecks } from "./stop-checks.js";

const OPTIONS: Options = { ...PARSING, allowSuperOutsideMethod: true, checkPrivateFields: false };

/** Rewrites text for `eval`, which sees `locals` as well as the globals. Throws if it does not parse. */
export function rewriteEval(source: string, locals: string[], isLocked: (name: string) => boolean): string {
  const draft = new Draft(source, parse(source, OPTIONS));
  const { tree } = draft;
  const isGlobal = (name: string) => !locals.includes(name) && !tree.declares(tree.program, name);
  guardGlobals(draft, { isGlobal, isConstant: isLocked, readyAt: () => undefined });
  redirectDynamicCode(draft, HOOKS, [...locals, ...tree.namesOf(tree.program)]);
  addStopChecks(draft, { keepsCompletion: true });
  return draft.finish();
}
