import { messageOf } from "../../../src/protocol/errors.js";
import { type PackedFile, unpackPackage } from "../../shared/npm-tarball.js";
import type { Process } from "../../system/process.js";
import { decode } from "../../system/text.js";
import { MANIFEST, type Manifest, npmError } from "./project.js";

export interface Release {
  name: string;
  version: string;
  integrity: string;
  manifest: Manifest;
  files: PackedFile[];
}

/** The packages that one command has had from the page. */
export class Releases {
  readonly #asked = new Map<string, Promise<Release>>();

  constructor(private readonly process: Process) {}

  /** `via` names the packages through which it is needed, each with its version, from the project's own down. */
  get(name: string, range: string, via: string[]): Promise<Release> {
    const spec = `${name}@${range || "*"}`;
    if (!this.#asked.has(spec)) this.#asked.set(spec, this.#fetch(name, spec, via));
    return this.#asked.get(spec) as Promise<Release>;
  }

  /** Makes a range mean a version that has been fetched. */
  prefer(name: string, range: string, version: string): void {
    this.#asked.set(`${name}@${range}`, this.get(name, version, []));
  }

  async #fetch(name: string, spec: string, via: string[]): Promise<Release> {
    try {
      const { data, ...facts } = await this.process.fetchRelease(spec, via);
      const files = await unpackPackage(data).catch((error) => {
        throw new Error(`The package ${name}@${facts.version} could not be unpacked: ${messageOf(error)}.`);
      });
      const bytes = files.find(({ path }) => path === MANIFEST)?.bytes;
      const manifest = Object(bytes && JSON.parse(decode(bytes).replace(/^\ufeff/, "")));
      const release = { ...facts, name, manifest, files };
      this.#asked.set(`${name}@${facts.version}`, Promise.resolve(release));
      return release;
    } catch (error) {
      throw npmError("EUNAVAILABLE", messageOf(error) + (via.length > 0 ? ` It is needed by ${via.at(-1)}.` : ""));
    }
  }
}
