import { inject } from "vitest";

/**
 * A loopback index with an address of its own. It has the projects of index-projects.ts, and with SANDTAB_PACKAGES
 * set, the real wheels of scripts/science-packages.ts. scripts/loopback-index.ts lists the options, such as "html".
 */
export function testIndex(...options) {
  const root = new URL(`/${["pypi", ...options, crypto.randomUUID()].join("-")}/`, inject("packagesUrl")).href;
  const control = async (path) => (await fetch(root + path)).json();
  return {
    url: `${root}simple/`,
    requests: () => control("log"),
    setDown: (isDown) => control(isDown ? "down" : "up"),
  };
}

/** The options of a sandbox that has real packages, as a deployment does. Only for the science projects. */
export function realPackages() {
  return { packagesUrl: inject("sciencePackagesUrl"), indexes: { pypi: testIndex().url } };
}

/** A loopback npm registry with an address of its own. scripts/loopback-registry.ts lists the options. */
export function testRegistry(...options) {
  const url = new URL(`/${["npm", ...options, crypto.randomUUID()].join("-")}/`, inject("packagesUrl")).href;
  const control = async (path) => (await fetch(`${url}-/${path}`)).json();
  return {
    url,
    requests: () => control("log"),
    setDown: (isDown) => control(isDown ? "down" : "up"),
    publish: () => control("publish"),
  };
}
