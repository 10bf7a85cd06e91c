import { patchLibrary } from "./library-patch.js";

export const urlPatch = patchLibrary("unenv/dist/runtime/node/url.mjs", [
  {
    why: "the Node that we act as prints no warning for url.parse",
    find: "let urlParseWarned = false;",
    replace: "let urlParseWarned = true;",
  },
]);
