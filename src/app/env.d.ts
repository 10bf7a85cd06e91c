/// <reference types="vite-plugin-pwa/vanillajs" />

interface ImportMetaEnv {
  /** Where the site serves its own packages, when it was built with SANDTAB_PACKAGES. */
  readonly PACKAGES_PATH?: string;
  /** The site's package index, from SANDTAB_PYPI or the builder's pip. */
  readonly PYPI_URL?: string;
}
