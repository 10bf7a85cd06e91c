import { acceptConnections } from "./accept.js";

const { PACKAGES_PATH, PYPI_URL, NPM_URL } = import.meta.env;
const packagesUrl = PACKAGES_PATH && new URL(PACKAGES_PATH, document.baseURI).href;

// Changing only the fragment of a frame's URL does not load it again.
addEventListener("hashchange", () => location.reload());

if (location.hash || parent === window) {
  const { showSnippet } = await import("./snippet.js");
  showSnippet(new URLSearchParams(location.hash.slice(1)), packagesUrl, PYPI_URL, NPM_URL);
} else {
  acceptConnections(packagesUrl);
}
