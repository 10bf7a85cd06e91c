// `npm init`, `ls`, `pkg` and `view`, which write or show what a project or a package is.

import { unavailable } from "../../system/errors.js";
import type { Process } from "../../system/process.js";
import { splitSpec } from "./install.js";
import type { Arguments } from "./options.js";
import { edgesOf, fits } from "./plan.js";
import { foldersUpFrom, MANIFEST, type Manifest, npmError, readJson, requireManifest, writeJson } from "./project.js";
import { Releases } from "./releases.js";

const asJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** It asks nothing, as with `--yes`. */
export async function init(process: Process): Promise<number> {
  const path = `${process.cwd}/${MANIFEST}`;
  const name = process.cwd
    .replace(/.*\/[._]*/, "")
    .toLowerCase()
    .replaceAll(" ", "-");
  const scripts = { test: 'echo "Error: no test specified" && exit 1' };
  const usual = {
    name,
    version: "1.0.0",
    main: "index.js",
    scripts,
    keywords: [],
    author: "",
    license: "ISC",
    description: "",
  };
  const old = await readJson<Manifest>(process.files, path);
  const manifest = { ...old, ...usual, ...old };
  await writeJson(process.files, path, manifest);
  await process.print(`Wrote to ${path}:\n\n${asJson(manifest)}\n\n\n`);
  return 0;
}

interface Listed {
  name: string;
  version?: string;
  problem?: string;
  isRepeat?: boolean;
  children: Listed[];
}

/** What is in the folders, whatever the lock says. With names, only the ways that lead to those. */
export async function list(process: Process, args: Arguments, root: string, names: string[]): Promise<number> {
  const { files } = process;
  const depth = Number(args.value("depth") ?? (args.has("all") || names.length > 0 ? Infinity : 0));
  const manifest = (await readJson<Manifest>(files, `${root}/${MANIFEST}`)) ?? {};
  const top: Listed = { name: "", children: [] };
  const queue = [{ listed: top, folder: root, manifest, level: 0 }];
  const seen = new Set<string>();
  for (const { listed, folder, manifest, level } of queue) {
    for (const edge of edgesOf(manifest, level === 0 && !args.values("omit").includes("dev"))) {
      const paths = foldersUpFrom(folder).map((it) => `${it}/node_modules/${edge.name}`);
      const manifests = await Promise.all(paths.map((path) => readJson<Manifest>(files, `${path}/${MANIFEST}`)));
      const [found, path = ""] = [manifests.find(Boolean), paths[manifests.findIndex(Boolean)]];
      if (!found && edge.type.startsWith("optional")) continue;
      const isValid = found && (edge.range.startsWith("file:") || fits(found, edge));
      const problem = isValid ? undefined : found ? `invalid: "${edge.range}"` : "missing";
      const child = {
        name: edge.name,
        version: found?.version ?? edge.range,
        problem,
        isRepeat: seen.has(path),
        children: [],
      };
      listed.children.push(child);
      if (found && !child.isRepeat && level < depth)
        queue.push({ listed: child, folder: path, manifest: found, level: level + 1 });
      if (found) seen.add(path);
    }
  }
  const shown = names.length > 0 ? leadingTo(top.children, names) : top.children;
  const { name, version } = manifest;
  const title = `${name ?? root.replace(/.*\//, "")}@${version ?? ""} ${root}`;
  const text = `${[title, ...(shown.length > 0 ? linesOf(shown) : ["└── (empty)"])].join("\n")}\n\n`;
  await process.print(args.has("json") ? asJson({ version, name, dependencies: dataOf(shown) }) : text);
  const hasProblem = queue.some(({ listed }) => listed.children.some((it) => it.problem));
  return hasProblem || (names.length > 0 && shown.length === 0) ? 1 : 0;
}

function leadingTo(listed: Listed[], names: string[]): Listed[] {
  const narrowed = listed.map((it) => ({ ...it, children: leadingTo(it.children, names) }));
  return narrowed.filter(({ name, children }) => names.includes(name) || children.length > 0);
}

function linesOf(listed: Listed[]): string[] {
  return listed.flatMap(({ name, version, problem, isRepeat, children }, index) => {
    const isLast = index === listed.length - 1;
    const label =
      problem === "missing"
        ? `UNMET DEPENDENCY ${name}@${version}`
        : [`${name}@${version}`, isRepeat && "deduped", problem].filter(Boolean).join(" ");
    return [
      `${isLast ? "└" : "├"}─${children.length > 0 ? "┬" : "─"} ${label}`,
      ...linesOf(children).map((line) => `${isLast ? " " : "│"} ${line}`),
    ];
  });
}

function dataOf(listed: Listed[]): object | undefined {
  const entries = listed.map(({ name, version, problem, children }) => [
    name,
    problem === "missing" ? { required: version, missing: true } : { version, dependencies: dataOf(children) },
  ]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** "a.b" and "a[b.c]" each have two. */
function keysOf(path: string): string[] {
  return [...path.matchAll(/\[([^\]]*)\]|[^.[]+/g)].map(([whole, inner]) => inner ?? whole);
}

function valueAt(value: unknown, keys: string[]): unknown {
  return keys.reduce((holder, key) => (Object.hasOwn(Object(holder), key) ? Object(holder)[key] : undefined), value);
}

export async function editManifest(
  process: Process,
  args: Arguments,
  folder: string,
  [action, ...rest]: string[],
): Promise<number> {
  const manifest = await requireManifest(process.files, folder);
  if (action === "get") {
    const entries = rest.map((path) => [path, valueAt(manifest, keysOf(path))]);
    await process.print(
      asJson((entries.length > 1 ? Object.fromEntries(entries) : valueAt(manifest, keysOf(rest[0] ?? ""))) ?? {}),
    );
    return 0;
  }
  if (action !== "set" && action !== "delete") throw unavailable(`npm pkg ${action ?? ""}`.trim());
  for (const word of rest) {
    const [path = "", text] = action === "set" ? word.split(/=(.*)/s) : [word];
    const keys = keysOf(path);
    if (
      keys.length === 0 ||
      keys.some((key) => key === "__proto__" || key === "") ||
      (action === "set" && text === undefined)
    ) {
      throw npmError("EUSAGE", `npm pkg ${action} cannot take ${word}`);
    }
    const last = keys.pop() as string;
    if (text === undefined) delete Object(valueAt(manifest, keys))[last];
    else {
      const inner = (holder: object, key: string) =>
        Object.assign(holder, { [key]: valueAt(holder, [key]) ?? {} })[key] as object;
      Object.assign(keys.reduce(inner, manifest), { [last]: args.has("json") ? JSON.parse(text) : text });
    }
  }
  await writeJson(process.files, `${folder}/${MANIFEST}`, manifest);
  return 0;
}

/** It shows the package.json of one release, or a field of it. */
export async function view(process: Process, args: Arguments, [spec, field = ""]: string[]): Promise<number> {
  if (spec === undefined) throw npmError("EUSAGE", "Name a package");
  if (["versions", "dist-tags", "dist", "time"].includes(keysOf(field)[0] as string))
    throw unavailable(`the field ${field}`);
  const [name, range] = splitSpec(spec);
  const value = valueAt((await new Releases(process).get(name, range || "latest", [])).manifest, keysOf(field));
  if (value !== undefined)
    await process.print(typeof value === "string" && !args.has("json") ? `${value}\n` : asJson(value));
  return 0;
}
