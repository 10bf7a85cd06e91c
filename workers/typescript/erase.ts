// Sucrase's `transform`, put together from its pieces, as only they tell where each token went.

import { HelperManager } from "sucrase/dist/esm/HelperManager.js";
import identifyShadowedGlobals from "sucrase/dist/esm/identifyShadowedGlobals.js";
import NameManager from "sucrase/dist/esm/NameManager.js";
import { parse } from "sucrase/dist/esm/parser/index.js";
import { TokenType } from "sucrase/dist/esm/parser/tokenizer/types.js";
import TokenProcessor from "sucrase/dist/esm/TokenProcessor.js";
import RootTransformer from "sucrase/dist/esm/transformers/RootTransformer.js";
import getTSImportedNames from "sucrase/dist/esm/util/getTSImportedNames.js";

type Tokens = ReturnType<typeof parse>["tokens"];

export function erase(source: string, { keepUnusedImports }: { keepUnusedImports: boolean }): string {
  const { tokens, scopes } = parse(source, false, true, false);
  const nameManager = new NameManager(source, tokens);
  const helperManager = new HelperManager(nameManager);
  const tokenProcessor = new TokenProcessor(source, tokens, false, true, helperManager);
  if (!keepUnusedImports) identifyShadowedGlobals(tokenProcessor, scopes, getTSImportedNames(tokenProcessor));
  const context = { tokenProcessor, scopes, nameManager, helperManager, importProcessor: null };
  const options = { transforms: ["typescript" as const], disableESTransforms: true, keepUnusedImports };
  const { code, mappings } = new RootTransformer(context, options.transforms, false, options).transform();
  return realign(source, tokens, code, mappings);
}

/** Sucrase keeps lines but closes the gaps that types leave. This puts spaces back in them, though never in a string. */
function realign(source: string, tokens: Tokens, code: string, places: (number | undefined)[]): string {
  const [sourceColumn, codeColumn] = [columnFinder(source), columnFinder(code)];
  let aligned = "";
  let copied = 0;
  let added = 0;
  for (const [index, { type, isType, start, end }] of tokens.entries()) {
    const place = places[index] ?? -1;
    const isInTemplate = type === TokenType.template || tokens[index - 1]?.type === TokenType.template;
    if (isType || isInTemplate || place < copied || start === end) continue;
    if (!code.startsWith(source.slice(start, end), place)) continue;
    const column = codeColumn(place);
    if (place - column > copied) added = 0;
    const gap = Math.max(0, sourceColumn(start) - column - added);
    aligned += code.slice(copied, place) + " ".repeat(gap);
    copied = place;
    added += gap;
  }
  return aligned + code.slice(copied);
}

/** Gives the columns of positions that are asked for in rising order. */
function columnFinder(text: string): (position: number) => number {
  let lineStart = 0;
  let read = 0;
  return (position) => {
    for (; read < position; read++) if (text[read] === "\n") lineStart = read + 1;
    return position - lineStart;
  };
}
