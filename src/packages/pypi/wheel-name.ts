import { normalizeName } from "../../protocol/package-name.js";
import type { Target } from "../requirements/marker.js";

export interface WheelName {
  name: string;
  version: string;
  build: number;
  python: string;
  abi: string;
  platform: string;
}

/** Reads `name-version[-build]-python-abi-platform.whl`. */
export function parseWheelName(fileName: string): WheelName | undefined {
  const match = fileName.match(/^(\w[\w.]*)-([\w.!+]+)(?:-(\d+)\w*)?-([\w.]+)-([\w.]+)-([\w.]+)\.whl$/);
  if (!match) return undefined;
  const [, name = "", version = "", build = "0", python = "", abi = "", platform = ""] = match;
  return { name: normalizeName(name), version, build: Number(build), python, abi, platform };
}

/** 2 for a wheel compiled for this Pyodide, 1 for a pure one, and 0 for one that cannot run here. */
export function suitability({ python, abi, platform }: WheelName, target: Target): number {
  const minor = Number(target.python.split(".")[1]);
  const some = (tags: string, fits: (tag: string) => boolean) => tags.split(".").some(fits);
  const runs = some(python, (tag) => {
    const [, kind, since = "0"] = tag.match(/^(py|cp)3(\d*)$/) ?? [];
    return kind === "py" || (kind && abi === "abi3") ? Number(since) <= minor : tag === `cp3${minor}`;
  });
  if (!runs || !some(abi, (tag) => ["none", "abi3", `cp3${minor}`].includes(tag))) return 0;
  const ours = [`pyemscripten_${target.abi_version}`, `pyodide_${target.abi_version}`, target.platform];
  if (some(platform, (tag) => ours.some((it) => tag === `${it}_wasm32`))) return 2;
  return some(platform, (tag) => tag === "any") ? 1 : 0;
}
