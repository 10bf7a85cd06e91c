import { SandboxError } from "../protocol/errors.js";
import { isRecord, joinLines } from "../protocol/nbformat.js";
import type { Output } from "../protocol/outputs.js";
import { cellRules, notebookRules, validMetadata } from "./metadata.js";
import type { Cell, Metadata, Notebook, TextCell } from "./model.js";

/** Holds, whole, an output that is of no nbformat type or is malformed. */
const UNRECOGNIZED_OUTPUT = "application/vnd.sandtab.unrecognized+json";

export function invalid(cause: string): SandboxError {
  return new SandboxError("INVALID_PARAMS", `This is not a valid notebook: ${cause}.`);
}

export function mapValues<T>(record: Metadata, map: (value: unknown, key: string) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

export function isJsonType(type: string): boolean {
  return /^application\/(.*\+)?json$/.test(type);
}

function toCount(value: unknown): number | null {
  return Number.isSafeInteger(value) && Number(value) >= 0 ? Number(value) : null;
}

/** nbformat allows only text under a type that is not JSON. */
function toText(value: unknown): string {
  return joinLines(value ?? "") ?? JSON.stringify(value);
}

function toBundle(bundle: Metadata): Metadata {
  return mapValues(bundle, (value, type) => (isJsonType(type) ? value : toText(value)));
}

function toOutput(raw: unknown): Output {
  const {
    output_type,
    execution_count,
    data,
    metadata,
    transient: _,
    ...rest
  } = isRecord(raw) ? raw : ({} as Metadata);
  if (output_type === "stream") {
    return { name: rest.name === "stderr" ? "stderr" : "stdout", output_type, text: toText(rest.text) };
  }
  if (output_type === "error") {
    const traceback = [rest.traceback ?? []].flat().map(toText);
    return { ename: toText(rest.ename), evalue: toText(rest.evalue), output_type, traceback };
  }
  if ((output_type === "display_data" || output_type === "execute_result") && isRecord(data)) {
    const bundle = { data: toBundle(data), metadata: validMetadata(metadata, {}, rest) };
    if (output_type === "display_data") return { ...bundle, output_type };
    // nbformat allows null here, where a run always gives a number.
    const count = toCount(execution_count) as number;
    return { data: bundle.data, execution_count: count, metadata: bundle.metadata, output_type };
  }
  return { data: { [UNRECOGNIZED_OUTPUT]: raw ?? null }, metadata: {}, output_type: "display_data" };
}

function toCell(raw: Metadata, id: string, position: number): Cell {
  const { cell_type, id: _, metadata, source: lines, ...rest } = raw;
  const source = joinLines(lines ?? "");
  if (source === undefined) throw invalid(`the source of cell ${position} is not text`);
  if (cell_type === "code") {
    const { execution_count, outputs, ...strays } = rest;
    return {
      cell_type,
      execution_count: toCount(execution_count),
      id,
      metadata: validMetadata(metadata, cellRules.code, strays),
      outputs: [outputs ?? []].flat().map(toOutput),
      source,
    };
  }
  const type = cell_type === "markdown" ? cell_type : "raw";
  const { attachments, ...others } = rest;
  const attached = isRecord(attachments) && Object.values(attachments).every(isRecord);
  const strays = { ...(attached ? others : rest), ...(type !== cell_type && { cell_type }) };
  const cell: TextCell = { cell_type: type, id, metadata: validMetadata(metadata, cellRules[type], strays), source };
  return attached ? { attachments: mapValues(attachments, (bundle) => toBundle(bundle as Metadata)), ...cell } : cell;
}

/** Keeps each valid id the first time it appears. New ones come from positions, so a file always opens the same. */
function assignIds(cells: Metadata[]): string[] {
  const given = new Set(cells.map((cell) => cell.id));
  const used = new Set<string>();
  return cells.map(({ id }, index) => {
    if (typeof id === "string" && /^[\w-]{1,64}$/.test(id) && !used.has(id)) {
      used.add(id);
      return id;
    }
    let fresh = `cell-${index + 1}`;
    for (let attempt = 2; given.has(fresh); attempt++) fresh = `cell-${index + 1}-${attempt}`;
    return fresh;
  });
}

/** Some tools write a kernelspec with a language or a name, and not the two names that nbformat requires. */
function completeKernelspec(metadata: unknown): unknown {
  if (!isRecord(metadata) || !isRecord(metadata.kernelspec)) return metadata;
  const { kernelspec } = metadata;
  const name = kernelspec.name ?? kernelspec.language;
  if (typeof name !== "string") return metadata;
  return { ...metadata, kernelspec: { ...kernelspec, display_name: kernelspec.display_name ?? name, name } };
}

/** Any version 4 notebook as a valid 4.5 one, with its keys in the order that Jupyter writes. Idempotent. */
export function normalize(raw: Metadata): Notebook {
  const { cells, metadata, nbformat: _major, nbformat_minor: _minor, ...strays } = raw;
  if (!Array.isArray(cells)) throw invalid('it has no list of "cells"');
  const broken = cells.findIndex((cell) => !isRecord(cell));
  if (broken >= 0) throw invalid(`cell ${broken + 1} is not an object`);
  return {
    cells: assignIds(cells).map((id, index) => toCell(cells[index], id, index + 1)),
    metadata: validMetadata(completeKernelspec(metadata), notebookRules, strays),
    nbformat: 4,
    nbformat_minor: 5,
  };
}
