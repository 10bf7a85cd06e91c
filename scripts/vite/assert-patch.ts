// The library compares as Node 12 did, and so would pass assertions that fail in Node today.

import { patchLibrary } from "./library-patch.js";

export const assertPatch = patchLibrary("assert/build/internal/util/comparisons.js", [
  {
    why: "a browser's URL has no own properties, so any two would be equal",
    find: "if (isDate(val1)) {",
    replace: "if (val1 instanceof URL && val1.href !== val2.href) return false; $&",
  },
  {
    why: "errors with different causes differ",
    find: "if (aKeys.length === 0 && (iterationType === kNoIterator",
    replace: 'if (val1 instanceof Error) aKeys.push("cause", "errors"); $&',
  },
]);
