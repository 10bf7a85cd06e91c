// Works out which variables a cell has read, so that a notebook can tell what is stale.

import { type AnyNode, type Identifier, parse } from "acorn";
import type { NameChanges, NameUsage } from "../../src/protocol/kernel.js";
import type { Namespace } from "./namespace.js";
import { PARSING } from "./rewrite/draft.js";
import { Tree } from "./rewrite/tree.js";

const OPTIONS = {
  ...PARSING,
  allowAwaitOutsideFunction: true,
  allowImportExportEverywhere: true,
  allowReturnOutsideFunction: true,
};

/** Call it after the run. What a function reads counts for the cell that defines it. */
export function usageOf(source: string, namespace: Namespace, changes: NameChanges): NameUsage {
  const variables = new Set(namespace.list().map(({ name }) => name));
  const bound = [...changes.bound, ...changes.deleted];
  const words = () => source.match(/(?<![.\p{ID_Continue}$])[\p{ID_Continue}$]+/gu) ?? [];
  const read =
    freeNames(source)?.filter((name) => variables.has(name) || !(name in globalThis)) ??
    words().filter((name) => variables.has(name) && !bound.includes(name));
  return { read: [...new Set(read)].sort(), bound: bound.sort() };
}

/** The globals that the code reads before it assigns them, or undefined if it does not parse. */
function freeNames(source: string): string[] | undefined {
  let tree: Tree;
  try {
    tree = new Tree(parse(source, OPTIONS));
  } catch {
    return undefined;
  }
  const isFree = (node: AnyNode): node is Identifier =>
    tree.isReference(node) && tree.isTopLevelName(node) && !tree.declares(tree.program, node.name);
  const assignedAt = new Map<string, number>();
  const read: string[] = [];
  for (const node of tree.nodes.filter(isFree).sort((a, b) => a.start - b.start)) {
    const parent = tree.parentOf(node);
    if (parent?.type === "AssignmentExpression" && parent.operator === "=" && parent.left === node) {
      if (!assignedAt.has(node.name)) assignedAt.set(node.name, parent.end);
    } else if (node.start < (assignedAt.get(node.name) ?? Infinity)) read.push(node.name);
  }
  return read;
}
