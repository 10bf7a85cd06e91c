import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { machine } from "node:os";
import { delimiter, join } from "node:path";
import { chromium } from "playwright";

/** Keeps Chromium from calling home during tests and benchmarks. */
export const chromiumArgs = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
  ...(isRoot() ? ["--no-sandbox"] : []),
];

/** `SANDTAB_CHROMIUM`, else one on PATH, else one that this installs. */
export function findChromium(): string {
  const found = process.env.SANDTAB_CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");
  if (found) return found;
  if (aptInstall("chromium")) return "/usr/bin/chromium";
  if (!existsSync(chromium.executablePath())) execSync("npx playwright install chromium", { stdio: "inherit" });
  return chromium.executablePath();
}

/** `SANDTAB_FIREFOX`, else one on PATH, else Debian's. */
export function findFirefox(): string {
  const found = process.env.SANDTAB_FIREFOX ?? onPath("firefox", "firefox-esr");
  if (found) return found;
  if (aptInstall("firefox-esr")) return "/usr/bin/firefox-esr";
  throw new Error("No Firefox found: put one on PATH or set SANDTAB_FIREFOX");
}

/** `SANDTAB_WEBKIT`, else Debian's MiniBrowser. */
export function findWebKit(): string {
  const debians = `/usr/lib/${machine()}-linux-gnu/webkit2gtk-4.1/MiniBrowser`;
  const found = process.env.SANDTAB_WEBKIT ?? [debians].find(existsSync);
  if (found) return found;
  if (aptInstall("libwebkit2gtk-4.1-0")) return debians;
  throw new Error("No WebKit found: set SANDTAB_WEBKIT to WebKitGTK's MiniBrowser");
}

function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

function aptInstall(name: string): boolean {
  if (!isRoot() || !onPath("apt-get")) return false;
  execSync(`apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ${name}`, { stdio: "inherit" });
  return true;
}

function isRoot(): boolean {
  return process.getuid?.() === 0;
}
