import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";
import { firstLoadChunk } from "./scripts/vite/first-load.js";
import { sandtab } from "./scripts/vite/index.js";
import { siteContents } from "./scripts/vite/site-contents.js";
import { siteIndex } from "./scripts/vite/site-index.js";
import { sitePackages } from "./scripts/vite/site-packages.js";
import { LIVE_CACHE } from "./src/app/offline/live-cache.js";

/** Whether a chunk is for live outputs alone. Their code is in the subfolders of src/render. */
function isLiveChunk(moduleIds: string[]): boolean {
  const own = moduleIds.filter((id) => /\/src\/|virtual:frame/.test(id) && !id.includes("/node_modules/"));
  return own.length > 0 && own.every((id) => /\/src\/render\/\w+\/|virtual:frame/.test(id));
}

const offline = VitePWA({
  registerType: "prompt",
  injectRegister: false,
  includeManifestIcons: false,
  manifest: {
    name: "Sandtab",
    short_name: "Sandtab",
    description: "A Python and JavaScript notebook that runs in your tab, online or not.",
    theme_color: "#f4f1ea",
    background_color: "#f4f1ea",
    icons: [
      { src: "icon.svg", sizes: "any", type: "image/svg+xml" },
      { src: "icon-192.png", sizes: "192x192", type: "image/png" },
      { src: "icon-512.png", sizes: "512x512", type: "image/png" },
    ],
  },
  workbox: {
    // The library keeps the Python core and packages in IndexedDB itself.
    globPatterns: ["**/*.{html,js,mjs,css,svg,png,woff2,ttf}"],
    // What draws charts, widgets and media is stored when an output first needs it.
    globIgnores: ["assets/live/**"],
    runtimeCaching: [
      {
        // A static host cannot send this header, which cuts an output's own script off from the network.
        urlPattern: ({ url, sameOrigin }) => sameOrigin && url.pathname.endsWith("/assets/live/wrapper.html"),
        handler: async () =>
          new Response("<!doctype html>", { headers: { "Content-Type": "text/html", "Connection-Allowlist": "()" } }),
      },
      {
        urlPattern: ({ url, sameOrigin }) => sameOrigin && url.pathname.includes("/assets/live/"),
        handler: "CacheFirst",
        options: { cacheName: LIVE_CACHE, expiration: { maxEntries: 60 }, matchOptions: { ignoreVary: true } },
      },
    ],
    maximumFileSizeToCacheInBytes: 8 * 2 ** 20,
    // Routes live in the fragment, so no other URL may be answered with index.html.
    navigateFallback: null,
    ignoreURLParametersMatching: [/./],
    clientsClaim: true,
    inlineWorkboxRuntime: true,
  },
});

export default defineConfig({
  base: "./",
  appType: "mpa",
  plugins: [
    sandtab(),
    sitePackages(process.env.SANDTAB_PACKAGES),
    siteIndex(process.env.SANDTAB_PYPI, process.env.SANDTAB_NPM),
    siteContents(process.env.SANDTAB_CONTENTS, process.env.SANDTAB_PACKAGES),
    offline,
  ],
  build: {
    outDir: "dist/site",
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
});
