// A script for Node's `vm`, which runs with an object in place of the global scope.

import { parse } from "acorn";
import { redirectDynamicCode } from "../rewrite/calls.js";
import { Draft, PARSING } from "../rewrite/draft.js";
import { FUEL, HOOKS, PREFIX } from "../rewrite/marks.js";
import { addStopChecks } from "../rewrite/stop-checks.js";
import { targetsOf } from "../rewrite/syntax.js";
import { parsing, type Scripts, startOf } from "../scripts.js";

export type Binding = [name: string, get: () => unknown, set: (value: unknown) => void];

export interface VmScript {
  /** The names that its top level declares. `functions` and `lexical` are among `names`. */
  names: string[];
  functions: string[];
  lexical: string[];
  /** Gives its completion value. If it gets to its end, `publish` is given its top-level variables. */
  run(self: object, scope: object, publish: (bindings: Binding[]) => void): unknown;
}

/** What the rewritten code uses is declared inside the `with`, so that a loop does not ask the scope for it. */
const HELPERS = `${HOOKS},${FUEL},${PREFIX}publish,${PREFIX}code`;
const RUNNER = `(function(){const ${PREFIX}given=[${HOOKS},${FUEL},arguments[1],arguments[2]];
with(arguments[0]){const[${HELPERS}]=${PREFIX}given;return eval(${PREFIX}code)}})`;

export function compileVmScript(scripts: Scripts, source: string, label: string): VmScript {
  const draft = parsing(source, label, () => new Draft(source, parse(source, PARSING)));
  const { program } = draft.tree;
  const names = draft.tree.namesOf(program);
  redirectDynamicCode(draft, HOOKS, names);
  addStopChecks(draft, { keepsCompletion: true });
  const bindings = names.map((name) => `["${name}",()=>${name},(${PREFIX}value)=>{${name}=${PREFIX}value}]`);
  const ending = `\n;{let ${PREFIX}unused=${PREFIX}publish([${bindings}])}`;
  const code = scripts.register(draft.finish() + ending, startOf(label), true);
  const runner = scripts.evaluatePlain(RUNNER, "") as (scope: object, publish: object, code: string) => unknown;
  const lexical = program.body.flatMap((node) => {
    if (node.type === "ClassDeclaration") return [node.id];
    return node.type === "VariableDeclaration" && node.kind !== "var"
      ? node.declarations.flatMap(({ id }) => targetsOf(id))
      : [];
  });
  return {
    names,
    functions: program.body.flatMap((node) => (node.type === "FunctionDeclaration" ? node.id.name : [])),
    lexical: lexical.map(({ name }) => name),
    run: (self, scope, publish) => runner.call(self, scope, publish, code),
  };
}
