// The changes that the build makes to Pyodide's pyodide.asm.mjs (MPL-2.0).

/** The release that everything in this folder was read against. */
export const PYODIDE_VERSION = "314.0.8";

const patches: { why: string; find: string; replace: string }[] = [
  {
    why: "a classic script has no exports",
    find: "export default _createPyodideModule;",
    replace: "",
  },
  {
    why: "Python starts only once the files are in place, and only when there is no image",
    find: "function callMain(args=[]){",
    replace: "Module.callMain=callMain;function callMain(args=[]){",
  },
  {
    why: "a restored library must get the address that it had",
    find: "var getMemory=size=>{if(runtimeInitialized){return _calloc(size,1)}",
    replace: "var getMemory=size=>{if(runtimeInitialized){return Module.allocateLibrary(size)}",
  },
  {
    why: "a restored library's data is already relocated and constructed",
    find: 'var applyRelocs=moduleExports["__wasm_apply_data_relocs"];',
    replace: 'if(Module.relinking)return moduleExports;var applyRelocs=moduleExports["__wasm_apply_data_relocs"];',
  },
  {
    why: "each library that loads would search every symbol for the few that are unresolved (1 of 3)",
    find: "var GOT={};",
    replace: "var GOT={},unresolvedSymbols=[];",
  },
  {
    why: "unresolved symbols (2 of 3)",
    find: 'rtn=GOT[symName]=new WebAssembly.Global({value:"i32",mutable:true},-1)',
    replace:
      'rtn=GOT[symName]=new WebAssembly.Global({value:"i32",mutable:true},-1);unresolvedSymbols.push([symName,rtn])',
  },
  {
    why: "unresolved symbols (3 of 3)",
    find: "for(var[symName,entry]of Object.entries(GOT))",
    replace: "for(var[symName,entry]of unresolvedSymbols=unresolvedSymbols.filter(it=>it[1].value==-1))",
  },
  {
    why: "a fatal error would write the kernel's own frames to the cell's stdout",
    find: "e||_dump_traceback();",
    replace: "",
  },
  {
    why: "the monotonic clock must not go back in a restored worker",
    find: "var _emscripten_get_now=()=>performance.now();",
    replace: "var _emscripten_get_now=()=>performance.now()+Module.clockOffset;",
  },
  {
    why: "a call that may suspend needs an empty stack, which a microtask gives sooner than a message",
    find: "await new Promise(d=>API.scheduleCallback(d,0))",
    replace: "await 0",
  },
];

/** Turns the module into one function expression. Throws unless every patch applies in exactly one place. */
export function patchPyodide(source: string): string {
  let patched = source.replaceAll("import.meta.url", '""');
  for (const { why, find, replace } of patches) {
    const pieces = patched.split(find);
    if (pieces.length !== 2) {
      throw new Error(`A patch of Pyodide matches ${pieces.length - 1} places instead of one (${why}): ${find}`);
    }
    patched = pieces.join(replace);
  }
  return patched;
}
