import { messageOf } from "../../src/protocol/errors.js";
import { limits } from "../../src/protocol/limits.js";
import { normalizeName } from "../../src/protocol/package-name.js";
import type { PackageAnswer, Wheel } from "../../src/protocol/packages.js";
import { type LocalProject, readProject } from "../../src/protocol/pip.js";
import { includeFiles } from "../../src/protocol/requirements-files.js";
import type { HostLink } from "../shared/host-link.js";
import { installedVersions, mountWheels, removePackage } from "./files/wheels.js";
import type { Lessons } from "./learning/lessons.js";
import type { FileSystem } from "./pyodide/file-system.js";
import { packageLoader } from "./pyodide/package-loader.js";

/** What guest/_sandtab/wheels.py calls a `Report`. */
export interface Report {
  added: { name: string; version: string; replacedModules: string[] }[];
  notes: string[];
  /** Nothing was installed, as these must be built first. */
  unbuilt?: LocalProject[];
}

interface InstallOptions {
  /** Where relative paths start. */
  folder?: string;
  /** For each line that names a project, the line of its wheel. Only a caller that can build gives this. */
  built?: [string, string][];
  /** If false, the packages are only this worker's. */
  isPinned?: boolean;
}

/** The worker's half of an install. The page chooses and checks the wheels, and this puts them in place. */
export class Installer {
  constructor(
    private readonly files: FileSystem,
    private readonly host: HostLink,
    private readonly lessons: Lessons,
  ) {}

  async installLines(lines: string[], { folder = ".", built, isPinned = true }: InstallOptions = {}): Promise<Report> {
    const asked = await includeFiles(lines, (location) => this.#read(location, folder));
    const wheelLines = new Map(built);
    asked.lines = asked.lines.map((line) => wheelLines.get(line) ?? line);
    const unbuilt = asked.lines.flatMap((line) => readProject(line) ?? []);
    if (built && unbuilt.length > 0) return { added: [], notes: [], unbuilt };
    const wheels: [string, Blob][] = [];
    for (;;) {
      const installed = installedVersions(this.files);
      const answer = await this.host.request({ kind: "packages", ...asked, wheels, installed });
      if (!("need" in answer)) return this.#carryOut(isPinned ? answer : { ...answer, pins: [] });
      wheels.push([answer.need, await this.#read(answer.need, folder)]);
    }
  }

  async installModules(names: string[]): Promise<Report> {
    const answer = await this.host.request({ kind: "modules", names, installed: installedVersions(this.files) });
    return this.#carryOut(answer as Exclude<PackageAnswer, { need: string }>);
  }

  /** Gives the names of those that were installed. */
  async uninstall(names: string[]): Promise<string[]> {
    const removed = names.map(normalizeName).filter((name) => removePackage(this.files, name));
    await this.unpin(removed);
    return removed;
  }

  async unpin(removed: string[]): Promise<void> {
    if (removed.length > 0) await this.host.request({ kind: "pin", pins: [], removed });
  }

  /** Installs a context's pins as it starts. A checkpoint may hold the guest's own wheels already. */
  restore(wheels: Wheel[]): void {
    const installed = installedVersions(this.files);
    this.#mount(wheels.filter(({ name, version, origin }) => origin !== "guest" || installed[name] !== version));
  }

  #mount(wheels: Wheel[]): Report["added"] {
    const replaced = mountWheels(this.files, wheels);
    return wheels.map(({ name, version }, place) => ({ name, version, replacedModules: replaced[place] ?? [] }));
  }

  installedNames(): string[] {
    return Object.keys(installedVersions(this.files));
  }

  get loader(): object {
    return packageLoader(this);
  }

  async #carryOut({ wheels, pins, notes }: Exclude<PackageAnswer, { need: string }>): Promise<Report> {
    // Two requests that overlap are both sent what neither had, and the second must not undo the first.
    const installed = installedVersions(this.files);
    const bytecode = wheels.length > 0 && this.lessons.refresh();
    const added = this.#mount(wheels.filter(({ name, version, origin }) => origin || installed[name] !== version));
    if (pins.length > 0) await this.host.request({ kind: "pin", pins, removed: [] });
    await bytecode;
    return { added, notes };
  }

  /** With the guest's own rights: a URL is fetched under the context's `network`. */
  async #read(location: string, folder: string): Promise<Blob> {
    const data = await (/^https?:/i.test(location) ? download(location) : this.#readFile(location, folder));
    if (data.size <= limits.wheelBytes) return data;
    throw new Error(`${location} is refused: it is over the limit of ${limits.wheelBytes / 2 ** 20} MB.`);
  }

  #readFile(location: string, folder: string): Blob {
    const path = location.replace(/^(emfs:|file:(\/\/)?)/, "");
    try {
      return new Blob([this.files.raw.readFile(path.startsWith("/") ? path : `${folder}/${path}`)]);
    } catch {
      const kind = path.endsWith(".whl") ? "wheel" : "requirements file";
      throw new Error(`There is no ${kind} ${location}. Write it to the workspace first.`);
    }
  }
}

async function download(url: string): Promise<Blob> {
  const response = await fetch(url).catch((error) => {
    throw new Error(`${messageOf(error)} The page can fetch a wheel whose URL is in \`packages\`.`);
  });
  if (response.ok) return response.blob();
  throw new Error(`${url} could not be downloaded: the server answered ${response.status}.`);
}
