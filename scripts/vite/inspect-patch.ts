import { patchLibrary } from "./library-patch.js";

export const inspectPatch = patchLibrary("node-inspect-extracted/dist/inspect.js", [
  {
    why: "finding an array's named properties lists every index, which for millions takes seconds and gigabytes",
    find: "getOwnNonIndexProperties:function(t,e=2){",
    replace: "$&if(t.length>65536)return[];",
  },
  {
    why: "it cannot see a promise's state, and would call every one pending",
    find: '"<pending>"',
    replace: '"<state unknown>"',
  },
]);
