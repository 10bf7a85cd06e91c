/// <reference types="vite-plugin-pwa/vanillajs" />

interface ImportMetaEnv {
  /** Whether the site was built with SANDTAB_CONTENTS. If not, the code behind this test is left out of the build. */
  readonly HAS_CONTENTS?: boolean;
  /** Where the site serves its own packages, when it was built with SANDTAB_PACKAGES. */
  readonly PACKAGES_PATH?: string;
  /** The site's package index, from SANDTAB_PYPI or the builder's pip. */
  readonly PYPI_URL?: string;
  /** The same for npm. */
  readonly NPM_URL?: string;
}
