// The packages that this worker holds. Each is unpacked into /node_modules/<name>@<version>, where `fs` can read it too.

import { messageOf, SandboxError } from "../../../src/protocol/errors.js";
import type { NpmPackage } from "../../../src/protocol/npm.js";
import { unpackPackage } from "../../shared/npm-tarball.js";
import { host, outside, Pending } from "../lent.js";

/** Types and source maps, which are often most of a package. */
const NEVER_READ = /\.(d\.[cm]?ts|[cm]?[jt]s\.map)$/;

/** By id. */
export const packages = new Map<string, NpmPackage>();
/** Ids, by spec. */
export const roots = new Map<string, string>();
const failures = new Map<string, unknown>();

export const folderOf = (id: string) => `/node_modules/${id}`;

export function isFile(path: string): boolean {
  return outside.typeAt(path.slice(1)) === "file";
}

export function readText(path: string): string | undefined {
  const entry = outside.entries.get(path.slice(1));
  return entry?.type === "file" ? new TextDecoder().decode(entry.contents.bytes()) : undefined;
}

/** The id of the package that a spec such as "zod@4" means. It throws `Pending` until that is here. */
export function idOf(spec: string): string {
  const id = roots.get(spec);
  if (id) return id;
  const fetch = () =>
    install([spec], false).catch((error) => {
      failures.set(spec, error);
      throw error;
    });
  throw new Pending(fetch, failures.get(spec));
}

/** Nothing in a package runs until it is imported: not its install scripts either. */
export async function install(specs: string[], replaces: boolean): Promise<void> {
  const answer = await host.request({ kind: "npm", specs, held: [...packages.keys()], replaces });
  for (const { data, ...facts } of answer.packages) {
    const id = `${facts.name}@${facts.version}`;
    const files = await unpackPackage(data, (name) => !NEVER_READ.test(name)).catch((error) => {
      throw new SandboxError("PACKAGE_UNAVAILABLE", `The package ${id} could not be unpacked: ${messageOf(error)}`);
    });
    for (const { path, bytes } of files) outside.putFile(`node_modules/${id}/${path}`, bytes);
    packages.set(id, facts);
  }
  for (const [spec, id] of Object.entries(answer.roots)) roots.set(spec, id);
}
