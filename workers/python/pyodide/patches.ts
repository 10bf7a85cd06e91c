// The changes that the build makes to Pyodide's pyodide.asm.mjs (MPL-2.0).

import { trimExports } from "./exports-patch.js";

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
    why: "most of the interpreter's symbols are never linked to, so each gets its entry when first imported (1 of 3)",
    find: "updateGOT(origExports);",
    replace: "mainExports=origExports;Object.keys(GOT).forEach(linkToMain);",
  },
  {
    why: "entries on first import (2 of 3)",
    find: "if(!weakImports.has(symName)){rtn.required=true}return rtn}};",
    replace: `linkToMain(symName);if(!weakImports.has(symName)){rtn.required=true}return rtn}};
      var mainExports={},linkToMain=name=>Object.hasOwn(mainExports,name)&&updateGOT({[name]:mainExports[name]});`,
  },
  {
    why: "entries on first import: the interpreter's symbol still wins over a library's (3 of 3)",
    find: "updateGOT(moduleExports);",
    replace: "Object.keys(moduleExports).forEach(linkToMain);updateGOT(moduleExports);",
  },
  {
    why: "hundreds of JavaScript functions enter the table at start, and a few dozen wrappers serve them all",
    find: "var module=new WebAssembly.Module(bytes);var instance=new WebAssembly.Instance(module,{e:{f:func}})",
    replace:
      "var module=convertJsFunctionToWasm['sig '+sig]??=new WebAssembly.Module(bytes);var instance=new WebAssembly.Instance(module,{e:{f:func}})",
  },
  {
    why: "those functions say what they are, and need not be found out by an exception each",
    find: "try{setWasmTableEntry(ret,func)}",
    replace: "try{setWasmTableEntry(ret,func.sig?convertJsFunctionToWasm(func,func.sig):func)}",
  },
  {
    why: "listing the table makes an object for each of its functions, and only an extension needs the list (1 of 3)",
    find: "var functionsInTableMap;var getFunctionAddress=func=>{if(!functionsInTableMap){functionsInTableMap=new WeakMap;",
    replace: `var functionsInTableMap=new WeakMap,isTableListed;
      var getFunctionAddress=func=>{if(!isTableListed&&!func.sig){isTableListed=true;`,
  },
  {
    why: "listing the table (2 of 3)",
    find: "var updateTableMap=(offset,count)=>{if(functionsInTableMap){",
    replace: "var updateTableMap=(offset,count)=>{if(isTableListed){",
  },
  {
    why: "listing the table (3 of 3): the trampoline is new, and so needs no looking up",
    find: "return addFunction(trampolineInstance.exports.trampoline_call)",
    replace: "return wasmTable.grow(1,trampolineInstance.exports.trampoline_call)",
  },
  {
    why: "each of the interpreter's 8,000 exports would cost a pair and a closure",
    find: 'mergeLibSymbols(wasmExports,"main");',
    replace: `for(var name in wasmExports)if(!isSymbolDefined(name))wasmImports[name]=wasmExports[name];
      wasmImports.main??=wasmExports.__main_argc_argv;`,
  },
  {
    why: "an extension's JavaScript may name an export that exports-patch.ts took the variable from (1 of 2)",
    find: "ASM_CONSTS[start]=eval(func)",
    replace: "ASM_CONSTS[start]=eval(withExports(func))",
  },
  {
    why: "an extension's JavaScript (2 of 2)",
    find: "moduleExports[name]=eval(func)",
    replace: "moduleExports[name]=eval(withExports(func))",
  },
  {
    why: "WebKit gives a refused fetch's error no stack, and awaiting what is not taken for an error never ends",
    find: 'hasProperty(obj,"stack")',
    replace: '(hasProperty(obj,"stack")||obj instanceof Error)',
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
  {
    why: "every stack starts at the top, where the guard against recursion expects it, however many are suspended",
    find: "const threshold=taskSizeTotal/taskSizeCount*.8;",
    replace: "return setStackPosition(stackTop);const threshold=0;",
  },
  {
    why: "`run_sync` waits by way of asyncio's loop, which does not turn while the main thread waits for another",
    find: "try{return await(x??y)}",
    replace: "try{return await(Module.waits?.pop()??x??y)}",
  },
  {
    why: "a ctypes callback runs beneath a JavaScript frame, and pre-empting it there would be fatal",
    find: "convertJsFunctionToWasm(trampoline,sig)",
    replace: `convertJsFunctionToWasm((...args)=>{var could=validSuspender.value;validSuspender.value=false;
      try{return trampoline(...args)}finally{validSuspender.value=could}},sig)`,
  },
  {
    why: "an image may come from an engine that cannot compile the trampoline, and must have the same function table",
    find: "addOnPreRun(function setEmscriptenTrampoline(){const ptr=getPyEMTrampolinePtr();",
    replace: `addOnPreRun(Module.setTrampoline=function(){
      const ptr=Module.trampoline??=getPyEMTrampolinePtr()||(getEmptyTableSlot(),0);`,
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
  return trimExports(patched);
}
