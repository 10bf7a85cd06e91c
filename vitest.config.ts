import { defineConfig, mergeConfig, type TestProjectInlineConfiguration } from "vitest/config";
import type { BrowserProviderOption } from "vitest/node";
import { sandtab } from "./scripts/vite/index.js";
import { webAssemblyText } from "./scripts/vite/python-worker.js";
import { chromium, firefox, webkit } from "./tests/support/providers.js";

const timeouts = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000 } } };

/** The library's tests that start the most workers. `npm test` leaves them to the suite `slow`. */
const SLOW = [
  "tests/browser/**/{carrying,faults,storage-faults,cases,images,shipped-image,pieces,folders,many-files}.test.ts",
];

/** Tests that run inside a page, on the library's source. */
function inBrowser(
  name: string,
  include: string[],
  browser: "chromium" | "firefox" | "webkit",
  provider: BrowserProviderOption,
) {
  return {
    plugins: [sandtab()],
    envPrefix: "SANDTAB_FUZZ_",
    cacheDir: `node_modules/.vite/${name}`,
    optimizeDeps: { entries: [...include, "src/*/index.ts"], exclude: ["pyodide"] },
    test: {
      name,
      include,
      ...timeouts,
      globalSetup: "tests/support/servers.ts",
      browser: {
        enabled: true,
        headless: true,
        screenshotFailures: false,
        provider,
        instances: [{ browser }],
      },
    },
  } satisfies TestProjectInlineConfiguration;
}

/** Tests in which Node drives real tabs over a build. */
function inTabs(name: string, include: string[]) {
  return { test: { name, include, globalSetup: "tests/support/servers.ts", ...timeouts } };
}

/** Tests that need neither a browser nor a build. */
function inNode(name: string) {
  return {
    plugins: [sandtab(), webAssemblyText()],
    test: { name, include: [`tests/${name}/**/*.test.ts`], ...timeouts },
  };
}

export default defineConfig({
  test: {
    fileParallelism: false,
    projects: [
      inNode("unit"),
      inNode("fuzz"),
      inNode("nbformat"),
      inNode("pip"),
      inNode("shell"),
      mergeConfig(inBrowser("chromium", ["tests/browser/**/*.test.ts"], "chromium", chromium()), {
        test: { exclude: SLOW },
      }),
      inBrowser("slow", SLOW, "chromium", chromium()),
      // The contract again, through connectSandbox and the built embed.html, and what only the remote client has.
      mergeConfig(inBrowser("remote", ["tests/{browser/contract,remote}/*.test.ts"], "chromium", chromium()), {
        test: { provide: { remote: true } },
      }),
      mergeConfig(inBrowser("firefox", ["tests/browser/**/*.test.ts"], "firefox", firefox()), {
        test: { exclude: SLOW },
      }),
      inBrowser("slow-firefox", SLOW, "firefox", firefox()),
      mergeConfig(inBrowser("webkit", ["tests/browser/**/*.test.ts"], "webkit", webkit()), {
        // It has no `await using`.
        oxc: { target: "es2024" },
        test: { setupFiles: "tests/support/webkit-lacks.ts" },
      }),
      inBrowser("desktop", ["tests/desktop/*.test.ts"], "chromium", chromium()),
      inBrowser("desktop-firefox", ["tests/desktop/*.test.ts"], "firefox", firefox()),
      inBrowser("npm", ["tests/npm/*.test.ts"], "chromium", chromium()),
      inBrowser("course", ["tests/course/*.test.ts"], "chromium", chromium()),
      inBrowser("science", ["tests/science/**/*.test.ts"], "chromium", chromium()),
      inBrowser("agents", ["tests/agents/*.test.ts"], "chromium", chromium()),
      mergeConfig(inBrowser("agents-remote", ["tests/agents/*.test.ts"], "chromium", chromium()), {
        test: { provide: { remote: true } },
      }),
      inTabs("e2e-agents", ["tests/e2e-agents/*.test.ts"]),
      inTabs("e2e", ["tests/e2e/**/*.test.ts"]),
      inTabs("live", ["tests/live/*.test.ts"]),
      inTabs("e2e-webkit", ["tests/e2e-webkit/*.test.ts"]),
      inTabs("widgets", ["tests/widgets/*.test.ts"]),
      inTabs("e2e-science", ["tests/e2e-science/*.test.ts"]),
      // Last, since packing builds the library anew.
      mergeConfig(inTabs("install", ["tests/install/*.test.ts"]), {
        test: { globalSetup: ["tests/install/packed.ts"] },
      }),
    ],
  },
});
