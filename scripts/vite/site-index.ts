import type { Plugin } from "vite";
import { chooseIndex } from "../../src/cli/index-setting.js";

/**
 * Gives the site its package index and its npm registry: the settings, or else those that the builder's pip and npm use.
 * Pages find them in `import.meta.env.PYPI_URL` and `NPM_URL`. Each may be relative to the site, or undefined for none.
 */
export function siteIndex(pypi: string | undefined, npm: string | undefined): Plugin {
  return {
    name: "sandtab:site-index",
    config(_, { isPreview }) {
      const addressOf = (setting: string | undefined, tool: "pip" | "npm") =>
        JSON.stringify(isPreview ? undefined : chooseIndex(setting, console.warn, tool)) ?? "undefined";
      return {
        define: {
          "import.meta.env.PYPI_URL": addressOf(pypi, "pip"),
          "import.meta.env.NPM_URL": addressOf(npm, "npm"),
        },
      };
    },
  };
}
