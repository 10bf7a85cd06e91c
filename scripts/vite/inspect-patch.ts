import type { Plugin } from "rolldown";

const PATCHES = {
  // Node asks V8 for an array's named properties. Its extracted `inspect` has to list every index to find them, which
  // for millions of elements takes seconds and gigabytes. So a long array is shown without them.
  "getOwnNonIndexProperties:function(t,e=2){": "$&if(t.length>65536)return[];",
  // It cannot see a promise's state, and would call every one pending.
  '"<pending>"': '"<state unknown>"',
};

export function inspectPatch(): Plugin {
  return {
    name: "inspect-patch",
    transform(source, id) {
      if (!id.endsWith("node-inspect-extracted/dist/inspect.js")) return;
      let code = source;
      for (const [text, replacement] of Object.entries(PATCHES)) {
        if (!code.includes(text)) this.error("The patch of node-inspect-extracted no longer applies");
        code = code.replace(text, replacement);
      }
      return code;
    },
  };
}
