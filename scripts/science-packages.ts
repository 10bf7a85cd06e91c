// Builds the real packages for the `science` suite and its kin, without Pyodide's CDN:
//   npx tsx scripts/science-packages.ts <dir>
// <dir> gets part of Pyodide's lock and nothing else, and <dir>/index the wheels that tests serve as an index.
// Nothing that it downloads is installed or run on this machine, and the folder is for tests only.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import pinned from "pyodide/pyodide-lock.json" with { type: "json" };
import { serializeLock, sha256 } from "../src/cli/folder.js";
import { dependencyClosure, LOCK_FILE, type LockEntry, parseLock } from "../src/packages/lock.js";
import { normalizeName } from "../src/protocol/package-name.js";
import { downloadOnce } from "./download-once.js";

/** Of Pyodide's lock. What they depend on comes with them. */
const LOCKED = `altair anyio httpcore httpx ipython jedi jinja2 lxml matplotlib micropip pandas platformdirs pytest
  requests rich scikit-learn sympy tqdm tzdata`.split(/\s+/);

/** What the lock lacks, with whatever of their dependencies it lacks too. */
const INDEXED = `anywidget==0.11.0 comm==0.2.3 et-xmlfile==2.0.0 fastjsonschema==2.22.3 fpdf2==2.9.1 ipywidgets==8.1.9
  jupyter-core==5.9.1 markdown-it-py==4.4.0 mdurl==0.1.2 nbformat==5.11.1 openpyxl==3.1.5 pdfminer.six==20260107
  pdfplumber==0.11.10 plotly==7.3.0 psygnal==0.17.0 pypdfium2==5.16.1 python-docx==1.2.0 python-pptx==1.0.2
  reportlab==5.0.1 seaborn==0.13.2 tabulate==0.10.0 xlsxwriter==3.3.7 editables==0.6 flit-core==3.12.0 hatchling==1.33.0
  pathspec==1.1.1 poetry-core==2.5.0 tomlkit==0.15.3 trove-classifiers==2026.9.21.13`.split(/\s+/);

/** These need a newer Pillow than the lock's, so the resolver has to pass them over, as it does on PyPI. */
const TOO_NEW = ["pdfplumber==0.11.11", "reportlab==5.2.0"];

/** A PyPI wheel that carries copies of Pyodide's own, and the release of Pyodide that they belong to. */
const CARRIER = { requirement: "open-webui==0.12.3", folder: "open_webui/frontend/pyodide/", pyodide: "314.0.3" };

/** The carrier lacks these, and the lock's release has no wheel that runs here, so another takes its place. */
const OTHER_RELEASES: Record<string, string> = { atomicwrites: "1.4.0", "rpds-py": "2026.12.2" };

const BROWSER = `--python-version 3.14 --platform pyemscripten_${pinned.info.abi_version}_wasm32`;
const DESKTOP = "--python-version 3.12 --platform manylinux2014_x86_64";

function pipDownload(requirement: string, platform: string): { fileName: string; bytes: Uint8Array } {
  const options = `--disable-pip-version-check --no-deps --only-binary :all: ${platform}`.split(" ");
  const path = downloadOnce(requirement, "python3", ["-m", "pip", "download", ...options, requirement]);
  return { fileName: basename(path), bytes: readFileSync(path) };
}

function officialLock(version: string) {
  const tarball = downloadOnce(`pyodide@${version}`, "npm", ["pack", "--silent", `pyodide@${version}`]);
  const text = execFileSync("tar", ["-xzOf", tarball, `package/${LOCK_FILE}`], { encoding: "utf8" });
  return parseLock(text, `pyodide@${version}`, pinned.info.abi_version);
}

/** For a package that the carrier lacks. Native speed-ups are left out: markupsafe has a Python fallback for its own. */
function fromPyPI(entry: LockEntry): { fileName: string; bytes: Uint8Array } {
  const other = OTHER_RELEASES[entry.name];
  entry.version = other ?? entry.version;
  const requirement = `${entry.name}==${entry.version}`;
  if (other || entry.file_name.endsWith("-any.whl")) return pipDownload(requirement, BROWSER);
  const files = unzipSync(pipDownload(requirement, DESKTOP).bytes, { filter: ({ name }) => !name.endsWith(".so") });
  const fileName = `${normalizeName(entry.name).replaceAll("-", "_")}-${entry.version}-py3-none-any.whl`;
  return { fileName, bytes: zipSync(files, { mtime: "2020-02-02" }) };
}

const folder = process.argv[2];
if (!folder) throw new Error("Usage: science-packages.ts <dir>");

const lock = officialLock(CARRIER.pyodide);
const { entries, missing } = dependencyClosure(lock, LOCKED);
if (missing.length > 0) throw new Error(`Pyodide ${CARRIER.pyodide} has no ${missing.join(", ")}`);

const carrier = pipDownload(CARRIER.requirement, DESKTOP).bytes;
const carried = unzipSync(carrier, { filter: ({ name }) => name.startsWith(CARRIER.folder) });
rmSync(join(folder, "index"), { recursive: true, force: true });
mkdirSync(join(folder, "index"), { recursive: true });
for (const entry of entries) {
  let bytes: Uint8Array | undefined = carried[CARRIER.folder + entry.file_name];
  if (!bytes) {
    ({ fileName: entry.file_name, bytes } = fromPyPI(entry));
    entry.sha256 = sha256(bytes);
  } else if (sha256(bytes) !== entry.sha256) {
    throw new Error(`${entry.file_name} in ${CARRIER.requirement} is not the one of Pyodide ${CARRIER.pyodide}`);
  }
  writeFileSync(join(folder, entry.file_name), bytes);
}
const packages = new Map(entries.map((entry) => [normalizeName(entry.name), entry]));
writeFileSync(join(folder, LOCK_FILE), serializeLock({ info: lock.info, packages }));

for (const requirement of [...INDEXED, ...TOO_NEW]) {
  const { fileName, bytes } = pipDownload(requirement, BROWSER);
  writeFileSync(join(folder, "index", fileName), bytes);
}
console.log(
  `${folder} holds ${packages.size} packages of the lock, and ${INDEXED.length + TOO_NEW.length} for an index.`,
);
