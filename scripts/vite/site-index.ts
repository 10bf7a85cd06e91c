import type { Plugin } from "vite";
import { chooseIndex } from "../../src/cli/index-setting.js";

/**
 * Gives the site its package index: `setting`, or else the one that the builder's pip uses. Pages find it in
 * `import.meta.env.PYPI_URL`, which may be relative to the site, and is undefined when there is none.
 */
export function siteIndex(setting: string | undefined): Plugin {
  return {
    name: "sandtab:site-index",
    config(_, { isPreview }) {
      const address = isPreview ? undefined : chooseIndex(setting, console.warn);
      return { define: { "import.meta.env.PYPI_URL": JSON.stringify(address) ?? "undefined" } };
    },
  };
}
