import type { Plugin } from "rolldown";

const LISTS_EVERY_INDEX = "getOwnNonIndexProperties:function(t,e=2){";

/**
 * Node asks V8 for an array's named properties. Its extracted `inspect` has to list every index to find them, which for
 * millions of elements takes seconds and gigabytes. So a long array is shown without them.
 */
export function inspectPatch(): Plugin {
  return {
    name: "inspect-patch",
    transform(code, id) {
      if (!id.endsWith("node-inspect-extracted/dist/inspect.js")) return;
      if (!code.includes(LISTS_EVERY_INDEX)) this.error("The patch of node-inspect-extracted no longer applies");
      return code.replace(LISTS_EVERY_INDEX, "$&if(t.length>65536)return[];");
    },
  };
}
