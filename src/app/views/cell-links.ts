import { useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { MarkdownOptions } from "sandtab/render";
import { followLink, resolveImage } from "../notebook/links.js";
import { baseName } from "../notebook/names.js";
import { attempt } from "../notices/notices.js";
import { sandbox } from "../sandbox/sandbox.js";
import type { CellProps } from "./cell-props.js";

/** Leads a cell's relative links and images into the workspace. `version` changes when such an image may have. */
export function useWorkspaceLinks({ cell, notebook }: CellProps): { options: MarkdownOptions; version: number } {
  const version = useSignal(0);
  const imageNames = useMemo(() => new Set<string>(), []);

  useLayoutEffect(
    () =>
      sandbox.on("files", ({ workspace, paths }) => {
        if (imageNames.size === 0 || workspace !== notebook.entry.peek().workspace) return;
        if (paths.some((path) => imageNames.has(baseName(path)))) version.value++;
      }),
    [],
  );

  const options: MarkdownOptions = {
    resolveImage(src) {
      imageNames.add(baseName(src.replace(/[?#].*/, ""))).add(baseName(src));
      return resolveImage(src, cell, notebook.entry.peek());
    },
    onLink: (href) => attempt(() => followLink(href, notebook.entry.peek())),
  };
  return { options, version: version.value };
}
