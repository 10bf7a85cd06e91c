// Emscripten gives each of some 4,900 exports a variable and a statement of its own, which is a third of its script and
// is parsed at every start. This keeps those that the script mentions, and leaves the rest to one loop.

const ASSIGNMENTS = /var [\w,]+;function assignWasmExports\(wasmExports\)\{([^}]+)\}/;

const ASSIGN_THE_REST = `for(var name in wasmExports){
  var value=wasmExports[name];Module["_"+name]??=typeof value=="function"?value:value.value>>>0}`;

/** JavaScript inside a compiled extension is evaluated in the script's scope, and may use any export by name. */
const DECLARE_FOR_EVAL = String.raw`function withExports(code){
  var names=[...new Set(code.match(/\b_\w+/g))].filter(it=>Object.hasOwn(wasmExports,it.slice(1)));
  return "const {"+names+"}=Module;"+code}`;

export function trimExports(source: string): string {
  const [block, statements = ""] = source.match(ASSIGNMENTS) ?? [];
  if (!block) throw new Error("Pyodide no longer assigns its exports as expected");
  const [before, after] = source.split(block);
  const mentioned = new Set(`${before} ${after}`.match(/\w+/g));
  const kept = statements.split(";").filter((it) => variablesOf(it).some((name) => mentioned.has(name)));
  const body = `${kept.join(";")};${ASSIGN_THE_REST}`;
  return `${before}var ${kept.flatMap(variablesOf)};${DECLARE_FOR_EVAL}function assignWasmExports(wasmExports){${body}}${after}`;
}

function variablesOf(assignment: string): string[] {
  return assignment.split("=").filter((it) => /^\w+$/.test(it));
}
