import { resolve } from "node:path";
import { normalizePath, type Rolldown } from "vite";

/**
 * Puts what only the playground starts with into one chunk. Left alone, the bundler cuts it into another small file for
 * each feature that loads later and shares code with it. What `otherPage` can reach stays apart, so that it loads no more.
 */
export function firstLoadChunk(otherPage: string): Rolldown.CodeSplittingGroup {
  let shared: Set<string> | undefined;
  return {
    debugName: "playground",
    tags: ["$initial"],
    includeDependenciesRecursively: false,
    name(id, graph) {
      if (!shared) {
        shared = new Set([normalizePath(resolve(otherPage))]);
        for (const each of shared) {
          const { importedIds = [], dynamicallyImportedIds = [] } = graph.getModuleInfo(each) ?? {};
          for (const imported of [...importedIds, ...dynamicallyImportedIds]) shared.add(imported);
        }
      }
      return shared.has(id) || id.startsWith("\0rolldown") ? null : "playground";
    },
  };
}
