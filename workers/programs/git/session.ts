// What a command has before, or without, a repository.

import { unavailable } from "../../system/errors.js";
import type { Process } from "../../system/process.js";
import { encode } from "../../system/text.js";
import { type CommandLine, readOptions, type Syntax } from "../common/options.js";
import { absolutePath } from "./paths.js";
import { readSettings, type Setting } from "./store/config.js";
import type { Disk } from "./store/disk.js";

export interface Session {
  process: Process;
  /** The settings of `git -c`. */
  overrides: Setting[];
}

/** A command gives its exit status, or nothing for 0. */
export type Command<Context> = (context: Context, args: string[]) => Promise<number | undefined> | Promise<void>;

/** Git writes its progress and advice to standard error. */
export const tell = (process: Process, text: string): Promise<void> => process.stderr.write(encode(text));

/** The user's own files of settings, of which the last is the one that is written. */
export function globalConfigPaths({ env, cwd }: Process): string[] {
  if (env.GIT_CONFIG_GLOBAL) return [absolutePath(cwd, env.GIT_CONFIG_GLOBAL)];
  return [`${env.XDG_CONFIG_HOME || `${env.HOME}/.config`}/git/config`, `${env.HOME}/.gitconfig`];
}

export async function settingsIn(disk: Disk, paths: string[]): Promise<Setting[]> {
  const read = paths.map(async (path) => readSettings((await disk.text(path)) ?? "", path));
  const settings = (await Promise.all(read)).flat();
  const included = settings.find(({ key }) => /^include(if\..*)?\.path$/.test(key));
  if (included) throw unavailable(`the setting ${included.key}`);
  return settings;
}

/** As `readOptions`, but what follows "--" is kept apart, since git takes it as paths and never as revisions. */
export function readLine<Name extends string>(
  args: string[],
  syntax: Syntax<Name>,
): CommandLine<Name> & { paths?: string[]; all: string[] } {
  const divider = args.indexOf("--");
  const line = readOptions(divider < 0 ? args : args.slice(0, divider), syntax);
  const paths = divider < 0 ? undefined : args.slice(divider + 1);
  return Object.assign(line, { paths, all: [...line.operands, ...(paths ?? [])] });
}
