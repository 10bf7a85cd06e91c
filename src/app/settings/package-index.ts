import { signal } from "@preact/signals";

const KEY = "sandtab.pypi";
const OFF = "off";

/** The index that the site was built with, if any. */
export const siteIndex = absolute(import.meta.env.PYPI_URL);

/** The index that this browser's settings name, or undefined for none. */
export const chosenIndex = signal(read());
addEventListener("storage", () => {
  chosenIndex.value = read();
});

/** A sandbox keeps the index that it was opened with, so a change waits for a reload. */
export const activeIndex = chosenIndex.value;

/** Throws for an address that cannot be an index's. */
export function chooseIndex(address: string | undefined): void {
  const url = absolute(address);
  if (address !== undefined && !url) {
    throw new Error("An index's address starts with https:// or /, and has no user name, password or query.");
  }
  if (url === siteIndex) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, url ?? OFF);
  chosenIndex.value = url;
}

function read(): string | undefined {
  const stored = localStorage.getItem(KEY);
  return stored === null ? siteIndex : absolute(stored);
}

function absolute(address: string | undefined): string | undefined {
  if (!address || !/^(https?:\/\/|\.*\/)[^?#\s]*$/i.test(address) || !URL.canParse(address, document.baseURI)) return;
  const url = new URL(address.replace(/\/?$/, "/"), document.baseURI);
  return url.username || url.password ? undefined : url.href;
}
