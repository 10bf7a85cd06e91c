// Where the options of a sandbox and of a run become checked and complete.

import * as z from "zod/mini";
import { checkWithin, functionsSchema, networkSchema, packagesSchema, policy } from "../context/options.js";
import { parseNetwork } from "../isolation/network.js";
import type { Download } from "../packages/download.js";
import type { RunOptions, SandboxOptions } from "../protocol/api.js";
import { sandboxNameSchema } from "../protocol/arguments.js";
import { SandboxError } from "../protocol/errors.js";
import type { HealthRules } from "../protocol/health.js";
import { limits } from "../protocol/limits.js";
import { normalizePath } from "../protocol/paths.js";
import { durationSchema, functionSchema, signalSchema, validate } from "../protocol/validate.js";

export const count = (least: number) =>
  z.custom<number>(
    (value) => (Number.isInteger(value) || value === Infinity) && (value as number) >= least,
    `expected a whole number of at least ${least}, or Infinity`,
  );
const abortCount = count(0).check(
  z.refine(
    (value) => value < limits.loggedAborts || value === Infinity,
    `expected less than ${limits.loggedAborts}, which is as many aborts as are logged, or Infinity`,
  ),
);

const sandboxSchema = z.partial(
  z.strictObject({
    ...policy,
    name: sandboxNameSchema,
    persist: z.boolean(),
    keepDeleted: z.boolean(),
    assetsUrl: z.string(),
    packagesUrl: z.string(),
    indexes: z.partial(z.strictObject({ pypi: z.string(), npm: z.string(), allow: packagesSchema })),
    preload: z.strictObject({ packages: z.optional(packagesSchema) }),
    learn: z.literal([true, false, "stored"]),
    idleTimeoutMs: durationSchema,
    expireAfterMs: durationSchema,
    sessionTimeoutMs: durationSchema,
    maxWorkers: count(1),
    maxWorkspaceMb: policy.memoryLimitMb,
    safeDirs: z.array(z.string()),
    maxNetwork: networkSchema,
    functions: functionsSchema,
    health: z.partial(
      z.strictObject({
        abortsPerHour: abortCount,
        unrecoveredMs: durationSchema,
        consecutiveAborts: abortCount,
        reasons: z.array(z.enum(["error", "timeout", "interrupt", "memory", "crash"])),
      }),
    ),
  }),
);

const runSchema = z.partial(
  z.strictObject({
    timeoutMs: durationSchema,
    signal: signalSchema,
    maxOutputChars: count(0),
    trackNames: z.boolean(),
    undoable: z.boolean(),
    stdin: z.array(z.string()),
    folder: z.string(),
    script: z.string(),
    steps: z.boolean(),
    untilIdle: z.boolean(),
    onInput: functionSchema<NonNullable<RunOptions["onInput"]>>(),
    onStart: functionSchema<NonNullable<RunOptions["onStart"]>>(),
    onOutput: functionSchema<NonNullable<RunOptions["onOutput"]>>(),
  }),
);

export type Settings = Required<
  Omit<SandboxOptions, "assetsUrl" | "packagesUrl" | "indexes" | "preload" | "health" | "functions">
> &
  Pick<SandboxOptions, "assetsUrl" | "packagesUrl" | "indexes"> & {
    preload?: string[];
    health: HealthRules;
    download?: Download;
  };

export function readSandboxOptions(options: SandboxOptions = {}): Settings {
  const given = validate(sandboxSchema, options, "options");
  const network = parseNetwork(given.network ?? []);
  const maxNetwork = parseNetwork(given.maxNetwork ?? network, "maxNetwork");
  return {
    name: given.name ?? "default",
    persist: given.persist ?? true,
    keepDeleted: given.keepDeleted ?? false,
    assetsUrl: folderUrl(given.assetsUrl, "assetsUrl"),
    packagesUrl: folderUrl(given.packagesUrl, "packagesUrl"),
    indexes: given.indexes && {
      ...given.indexes,
      pypi: indexUrl(given.indexes.pypi, "indexes.pypi"),
      npm: indexUrl(given.indexes.npm, "indexes.npm"),
    },
    preload: given.preload && (given.preload.packages ?? []),
    learn: given.learn ?? true,
    timeoutMs: given.timeoutMs ?? 300_000,
    memoryLimitMb: given.memoryLimitMb ?? limits.defaultMemoryMb,
    network: checkWithin(network, maxNetwork),
    maxNetwork,
    idleTimeoutMs: given.idleTimeoutMs ?? 600_000,
    expireAfterMs: given.expireAfterMs ?? Infinity,
    sessionTimeoutMs: given.sessionTimeoutMs ?? 3_600_000,
    maxWorkers: given.maxWorkers ?? 8,
    maxWorkspaceMb: given.maxWorkspaceMb ?? Infinity,
    safeDirs: (given.safeDirs ?? [""]).map((path) => normalizePath(path)),
    health: {
      abortsPerHour: given.health?.abortsPerHour ?? 3,
      unrecoveredMs: given.health?.unrecoveredMs ?? 3_600_000,
      consecutiveAborts: given.health?.consecutiveAborts ?? 2,
      reasons: given.health?.reasons ?? ["error", "timeout", "interrupt", "memory", "crash"],
    },
  };
}

export function readRunOptions(options: RunOptions | undefined): RunOptions {
  const given = options === undefined ? {} : validate(runSchema, options, "options");
  const [folder, script] = [given.folder, given.script].map((path) => path && normalizePath(path));
  return { ...given, folder, script };
}

export function readCode(code: string, name = "code"): string {
  if (typeof code !== "string") throw new SandboxError("INVALID_PARAMS", `${name}: expected a string`);
  if (code.length > limits.codeChars) {
    throw new SandboxError(
      "LIMIT_EXCEEDED",
      `${name}: over the limit of ${limits.codeChars / 1e6} MB. Put data in a file instead.`,
      { details: { argument: name, limit: limits.codeChars } },
    );
  }
  return code;
}

function folderUrl(given: string | undefined, name: string): string | undefined {
  if (given === undefined) return undefined;
  if (!URL.canParse(given, document.baseURI)) throw new SandboxError("INVALID_PARAMS", `${name}: expected a URL`);
  const url = new URL(given, document.baseURI);
  if (!url.pathname.endsWith("/")) url.pathname += "/";
  return url.href;
}

function indexUrl(given: string | undefined, name: string): string | undefined {
  const url = folderUrl(given, name);
  if (url === undefined || (given?.trim() && /^https?:\/\/[^@/]+\/[^?#]*$/.test(url))) return url;
  throw new SandboxError("INVALID_PARAMS", `${name}: expected an http or https URL with no credentials or query`);
}
