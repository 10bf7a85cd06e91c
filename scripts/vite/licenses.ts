import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";

const PACKAGE_FOLDER = /^\0?(.*\/node_modules\/(?:@[^/]+\/)?[^/]+)\//;

/** Writes licenses.md. Vite's own option would miss what the workers bundle, which a module lists in `meta.inputs`. */
export function licenses(): Plugin {
  return {
    name: "sandtab:licenses",
    generateBundle(_, bundle) {
      const modules = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
      const files = modules.flatMap((id): string[] => [id, ...(this.getModuleInfo(id)?.meta.inputs ?? [])]);
      const folders = new Set(files.flatMap((file) => file.match(PACKAGE_FOLDER)?.[1] ?? []));
      const source = ["# Bundled packages", ...[...folders].map(describe).sort()].join("\n\n");
      this.emitFile({ type: "asset", fileName: "licenses.md", source: `${source}\n` });
    },
  };
}

function describe(folder: string): string {
  const read = (name: string) => readFileSync(join(folder, name), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|thirdpartynotices)/i.test(file));
  return [`## ${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}
