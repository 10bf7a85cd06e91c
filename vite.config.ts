import { defineConfig } from "vite";
import { firstLoadChunk } from "./scripts/vite/first-load.js";
import { sandtab } from "./scripts/vite/index.js";
import { siteContents } from "./scripts/vite/site-contents.js";
import { siteOffline } from "./scripts/vite/site-offline.js";
import { sitePackages } from "./scripts/vite/site-packages.js";
import { PERSONAL_MODE, siteSettings } from "./scripts/vite/site-settings.js";
import { siteTemplate, TEMPLATE_MODE } from "./scripts/vite/site-template.js";

/** Whether a chunk is stored for offline use only once needed: Brotli, PDFium, and live outputs (src/render's subfolders). */
function isLiveChunk(moduleIds: string[]): boolean {
  if (moduleIds.some((id) => id === "\0virtual:worker/brotli" || id === "\0virtual:worker-programs/pdf")) return true;
  // A first course needs no download, so its drawings and steps are stored with the site.
  if (moduleIds.some((id) => /\/src\/render\/(drawing|steps)\//.test(id))) return false;
  const own = moduleIds.filter((id) => /\/src\/|virtual:frame/.test(id) && !id.includes("/node_modules/"));
  return own.length > 0 && own.every((id) => /\/src\/render\/\w+\/|virtual:frame/.test(id));
}

/** A build that may name a private index stays out of the folder that gets published. */
const OUT_DIRS: Record<string, string> = { [PERSONAL_MODE]: "dist/personal", [TEMPLATE_MODE]: "dist/playground" };

function fromVariables() {
  const { SANDTAB_CONTENTS: contents, SANDTAB_PACKAGES: packages, SANDTAB_PYPI, SANDTAB_NPM } = process.env;
  const settings = siteSettings({ contents, packages, pypiUrl: SANDTAB_PYPI, npmUrl: SANDTAB_NPM });
  return [settings, sitePackages(packages), siteContents(contents, packages)];
}

export default defineConfig(({ mode }) => ({
  base: "./",
  appType: "mpa",
  plugins: [sandtab(), mode === TEMPLATE_MODE ? siteTemplate() : fromVariables(), siteOffline()],
  build: {
    outDir: OUT_DIRS[mode] ?? "dist/site",
    target: "es2023",
    // Older targets would have light-dark() rewritten into something that the theme switch cannot reach.
    cssTarget: ["chrome123", "firefox128", "safari17.5"],
    chunkSizeWarningLimit: 4000,
    reportCompressedSize: false,
    rolldownOptions: {
      input: ["index.html", "embed.html"],
      output: {
        codeSplitting: { groups: [firstLoadChunk("embed.html")] },
        chunkFileNames: ({ moduleIds }) => `assets/${isLiveChunk(moduleIds) ? "live/" : ""}[name]-[hash].js`,
      },
    },
  },
}));
