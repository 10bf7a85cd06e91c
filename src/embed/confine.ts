// What keeps one page's sandbox apart from the playground's, and from those of other pages.

import fonts from "virtual:font-packages";
import { readSandboxOptions, type Settings } from "../api/options.js";
import { languages } from "../languages.js";
import type { SandboxOptions } from "../protocol/api.js";
import { sha256 } from "../protocol/digest.js";
import { SandboxError } from "../protocol/errors.js";
import type { Link } from "../protocol/link.js";
import { downloadFor } from "../remote/downloads.js";

/** The page that holds the embed. */
export interface Page {
  /** As the browser reported it, never as the page says. */
  origin: string;
  link: Pick<Link, "call">;
}

const OPAQUE_ORIGIN = "null";

/** Files, images, downloads, locks and channels all go by this name, which no other origin can arrive at. */
export async function storageName(origin: string, name: string): Promise<string> {
  if (origin === OPAQUE_ORIGIN) {
    throw new SandboxError(
      "STORAGE_FAILED",
      "This page has no origin of its own to keep storage under, as with a file: URL. Leave persist off, or serve the page over HTTP.",
    );
  }
  return `embed:${await sha256(new Blob([JSON.stringify([origin, name])]))}`;
}

export async function confinedSettings(options: unknown, page: Page, sitePackages?: string): Promise<Settings> {
  const settings = readSandboxOptions(options as SandboxOptions);
  const given = (options ?? {}) as SandboxOptions;
  const persist = given.persist ?? false;
  // Only a page that has said `persist: false` has asked that nothing at all be stored.
  const wanted = given.learn ?? (given.persist === false || "stored");
  const learn = wanted === "stored" && page.origin === OPAQUE_ORIGIN ? true : wanted;
  const files = [...Object.values(languages).flatMap(({ core }) => core), ...fonts];
  const core = files.map(({ url }) => new URL(url, location.href).href);
  return {
    ...settings,
    persist,
    learn,
    name: persist || learn === "stored" ? await storageName(page.origin, settings.name) : settings.name,
    packagesUrl: settings.packagesUrl ?? sitePackages,
    download: downloadFor(page.origin, sitePackages ? [...core, sitePackages] : core, page.link),
  };
}
