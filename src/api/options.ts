// Where what callers pass becomes checked and complete.

import * as z from "zod/mini";
import { narrow, parseNetwork, sameNetwork } from "../isolation/network.js";
import { DEFAULT_LANGUAGE, languageNames, languages } from "../languages.js";
import type { Download } from "../packages/download.js";
import { isWheelUrl } from "../packages/wheel-url.js";
import type {
  ContextOptions,
  HostFunction,
  Policy,
  RunOptions,
  SandboxEvents,
  SandboxOptions,
} from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import type { HealthRules } from "../protocol/health.js";
import { limits } from "../protocol/limits.js";
import { normalizePath } from "../protocol/paths.js";
import { durationSchema, functionSchema, signalSchema, validate } from "../protocol/validate.js";

export const DEFAULT_WORKSPACE = "default";
/** Of a workspace that is erased with the last context in it. */
export const SCRATCH_PREFIX = "sandtab-scratch-";

/** Counted in code points, so that a name in any script gets the same room. */
export const nameSchema = z
  .string()
  .check(
    z.refine(
      (name) => name.trim() !== "" && name.length <= 2 * limits.nameChars && [...name].length <= limits.nameChars,
      `expected non-blank text of at most ${limits.nameChars} characters`,
    ),
  );
export const workspaceSchema = nameSchema.check(z.refine((name) => !name.includes("\0"), "expected no NUL character"));
export const sandboxNameSchema = z.string().check(z.minLength(1));
export const eventSchema = z.enum([
  "context",
  "output",
  "files",
  "progress",
  "session",
  "alert",
] satisfies (keyof SandboxEvents)[]);
export const packagesSchema = z.array(z.string().check(z.trim(), z.minLength(1)));
export const languageSchema = z.enum(languageNames);
export const descriptionSchema = z.string().check(z.maxLength(limits.descriptionChars));
export const functionsSchema = z.optional(z.record(z.string(), functionSchema<HostFunction>()));

const networkSchema = z.union([z.literal("*"), z.array(z.string())], 'expected a list of origins, or "*"');
const count = (least: number) =>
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
const policy = { timeoutMs: durationSchema, memoryLimitMb: durationSchema, network: networkSchema };

const sandboxSchema = z.partial(
  z.strictObject({
    ...policy,
    name: sandboxNameSchema,
    persist: z.boolean(),
    assetsUrl: z.string(),
    packagesUrl: z.string(),
    preload: z.strictObject({ packages: z.optional(packagesSchema) }),
    idleTimeoutMs: durationSchema,
    expireAfterMs: durationSchema,
    sessionTimeoutMs: durationSchema,
    maxWorkers: count(1),
    safeDirs: z.array(z.string()),
    maxNetwork: networkSchema,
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

const contextSchema = z.partial(
  z.strictObject({
    ...policy,
    name: nameSchema,
    language: languageSchema,
    description: descriptionSchema,
    workspace: workspaceSchema,
    key: z.string().check(z.minLength(1)),
    temporary: z.boolean(),
    packages: packagesSchema,
    functions: functionsSchema,
  }),
);

const runSchema = z.partial(
  z.strictObject({
    timeoutMs: durationSchema,
    signal: signalSchema,
    maxOutputChars: count(0),
    stdin: z.array(z.string()),
    onInput: functionSchema<NonNullable<RunOptions["onInput"]>>(),
    onOutput: functionSchema<NonNullable<RunOptions["onOutput"]>>(),
  }),
);

export const contextErrorCodes = { name: "INVALID_CONTEXT_NAME", language: "INVALID_LANGUAGE" } as const;

export type Settings = Required<Omit<SandboxOptions, "assetsUrl" | "packagesUrl" | "preload" | "health">> &
  Pick<SandboxOptions, "assetsUrl" | "packagesUrl"> & { preload?: string[]; health: HealthRules; download?: Download };

export type ContextSettings = Required<Omit<ContextOptions, "key" | "functions">> &
  Pick<ContextOptions, "key" | "functions">;

export function readSandboxOptions(options: SandboxOptions = {}): Settings {
  const given = validate(sandboxSchema, options, "options");
  const network = parseNetwork(given.network ?? []);
  const maxNetwork = parseNetwork(given.maxNetwork ?? network, "maxNetwork");
  return {
    name: given.name ?? "default",
    persist: given.persist ?? true,
    assetsUrl: folderUrl(given.assetsUrl, "assetsUrl"),
    packagesUrl: folderUrl(given.packagesUrl, "packagesUrl"),
    preload: given.preload && (given.preload.packages ?? []),
    timeoutMs: given.timeoutMs ?? 300_000,
    memoryLimitMb: given.memoryLimitMb ?? 2048,
    network: checkWithin(network, maxNetwork),
    maxNetwork,
    idleTimeoutMs: given.idleTimeoutMs ?? 600_000,
    expireAfterMs: given.expireAfterMs ?? Infinity,
    sessionTimeoutMs: given.sessionTimeoutMs ?? 3_600_000,
    maxWorkers: given.maxWorkers ?? 8,
    safeDirs: (given.safeDirs ?? [""]).map(normalizePath),
    health: {
      abortsPerHour: given.health?.abortsPerHour ?? 3,
      unrecoveredMs: given.health?.unrecoveredMs ?? 3_600_000,
      consecutiveAborts: given.health?.consecutiveAborts ?? 2,
      reasons: given.health?.reasons ?? ["error", "timeout", "interrupt", "memory", "crash"],
    },
  };
}

/** `inherited` fills in what is not given: a fork's parent, say. The sandbox's policy fills in the rest. */
export function readContextOptions(
  options: Partial<ContextOptions>,
  settings: Settings,
  inherited: Partial<ContextOptions> = {},
): ContextSettings {
  const given = validate(contextSchema, options, "options", contextErrorCodes);
  const language = given.language ?? inherited.language ?? DEFAULT_LANGUAGE;
  const packages = [...new Set([...(inherited.packages ?? []), ...(given.packages ?? []).map(pinUrl)])];
  if (packages.length > 0 && !languages[language].takesPackages) {
    throw new SandboxError("INVALID_PARAMS", `packages: a ${languages[language].label} context takes none`);
  }
  const fallback = narrow(inherited.network ?? settings.network, settings.maxNetwork);
  return {
    name: validate(z.object({ name: nameSchema }), { name: given.name ?? inherited.name }, "name", contextErrorCodes)
      .name,
    language,
    description: given.description ?? inherited.description ?? "",
    workspace:
      given.workspace ??
      inherited.workspace ??
      (given.temporary ? `${SCRATCH_PREFIX}${crypto.randomUUID()}` : DEFAULT_WORKSPACE),
    temporary: given.temporary ?? inherited.temporary ?? false,
    key: given.key,
    packages,
    functions: given.functions ?? inherited.functions,
    timeoutMs: given.timeoutMs ?? inherited.timeoutMs ?? settings.timeoutMs,
    memoryLimitMb: given.memoryLimitMb ?? inherited.memoryLimitMb ?? settings.memoryLimitMb,
    network: checkWithin(parseNetwork(given.network ?? fallback), settings.maxNetwork),
  };
}

export function readRunOptions(options: RunOptions | undefined): RunOptions {
  return options === undefined ? {} : validate(runSchema, options, "options");
}

export function readCode(code: string): string {
  if (typeof code !== "string") throw new SandboxError("INVALID_PARAMS", "code: expected a string");
  if (code.length > limits.codeChars) {
    throw new SandboxError(
      "LIMIT_EXCEEDED",
      `code: over the limit of ${limits.codeChars / 1e6} MB. Put data in a file instead.`,
    );
  }
  return code;
}

type Network = NonNullable<Policy["network"]>;

function checkWithin(network: Network, ceiling: Network): Network {
  if (sameNetwork(narrow(network, ceiling), network)) return network;
  throw new SandboxError(
    "INVALID_PARAMS",
    `network: the sandbox allows only ${JSON.stringify(ceiling)}, which may be narrowed but not widened`,
  );
}

/** A context fetches its wheels again whenever it starts afresh, by when the page's address may have changed. */
function pinUrl(entry: string): string {
  return isWheelUrl(entry) && URL.canParse(entry, document.baseURI) ? new URL(entry, document.baseURI).href : entry;
}

function folderUrl(given: string | undefined, name: string): string | undefined {
  if (given === undefined) return undefined;
  if (!URL.canParse(given, document.baseURI)) throw new SandboxError("INVALID_PARAMS", `${name}: expected a URL`);
  const url = new URL(given, document.baseURI);
  if (!url.pathname.endsWith("/")) url.pathname += "/";
  return url.href;
}
