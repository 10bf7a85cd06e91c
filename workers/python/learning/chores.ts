import type { Chore, Product, Study, Survey } from "../../../src/protocol/learning.js";
import { readBlob } from "../../shared/contents.js";
import { Archive } from "../files/archive.js";
import { installedVersions } from "../files/wheels.js";
import { WORKSPACE } from "../files/workspace.js";
import type { Interpreter } from "../interpreter.js";
import { FOLDER } from "../pyodide/file-system.js";
import type { Opening } from "./opening.js";
import { Pack } from "./pack.js";

type ChoreOf<Kind> = Extract<Chore, { kind: Kind }>;

/** What a chore needs of its engine. `ask` runs a job of guest/_sandtab/learning/chores.py. */
interface Means {
  python: Interpreter;
  opening: Opening;
  hasWork(): boolean;
  ask<T>(job: Chore & Record<string, unknown>): Promise<T>;
}

export async function performChore(chore: Chore, means: Means): Promise<Product> {
  if (chore.kind === "compile") return { json: "null", data: compile(chore, means.python) };
  if (chore.kind === "study") return { json: JSON.stringify(await study(chore, means)) };
  if (chore.kind === "survey") return { json: JSON.stringify(await survey(chore, means)) };
  means.opening.cells = chore.cells;
  return { json: JSON.stringify(await means.ask(chore)) };
}

function compile({ archive, offsets, pack: known }: ChoreOf<"compile">, { pyodide }: Interpreter): Blob {
  const { compile_source } = pyodide.import<"compile_source">("_sandtab.learning.bytecode");
  const pack = new Pack(known && readBlob(known));
  const wanted = new Set(offsets);
  for (const [path, member] of new Archive(archive).members()) {
    const [offset] = member.placement;
    if (!wanted.has(offset) || !path.endsWith(".py") || pack.get(offset)) continue;
    pack.set(offset, compile_source(member.read(0, member.size), path) as Uint8Array);
  }
  return pack.toBlob();
}

/** The imports run in an empty workspace, and whatever they look for there is noted. */
async function study(chore: ChoreOf<"study">, { python, ask }: Means): Promise<Study> {
  const { files, heap } = python.pyodide;
  const workspace = files.make(WORKSPACE, FOLDER);
  const probed = new Set<string>();
  const { lookup } = files.memory.ops_table.dir.node;
  files.memory.ops_table.dir.node.lookup = (parent, name) => {
    if (parent === workspace) probed.add(name);
    return lookup(parent, name);
  };
  files.raw.currentPath = WORKSPACE;
  await python.lessons.refresh();
  const { sought, moduleCount } = await ask<Omit<Study, "memoryMb">>(chore);
  if (files.children(workspace).length > 0) throw new Error("It writes to the working directory");
  if (python.call("has_work")) throw new Error("It leaves a thread or a task running");
  if (python.holdsJavaScript) throw new Error("It keeps a JavaScript object");
  return { sought: [...new Set([...sought, ...probed])], moduleCount, memoryMb: heap.bytes.length / 2 ** 20 };
}

async function survey(chore: ChoreOf<"survey">, { python, opening, hasWork, ask }: Means): Promise<Survey | null> {
  const { cells } = opening;
  const found = cells && !hasWork() && (await ask<Omit<Survey, "cells" | "installed"> | null>({ ...chore, cells }));
  return found ? { ...found, cells, installed: installedVersions(python.pyodide.files) } : null;
}
