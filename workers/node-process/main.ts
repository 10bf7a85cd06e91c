// The part that makes a JavaScript worker into the program `node`. It holds all of the part "node" but what is for cells.

import paths from "node:path";
import { messageOf } from "../../src/protocol/errors.js";
import type { Child } from "../javascript/modules/parts.js";
import { builtins, isBuiltin } from "../node/builtins.js";
import { fileCalls } from "../node/fs/open-files.js";
import { inspection, parts, volumes } from "../node/lent.js";
import { process } from "../node/lifetime.js";
import { stderr, stdout } from "../node/stdio.js";
import { Failure, isFailure } from "../system/errors.js";
import { mapCallSites } from "./call-sites.js";
import { connectCommands } from "./commands.js";
import { Connection } from "./connection.js";
import { installGlobals } from "./globals.js";
import { Life } from "./life.js";
import { Loader } from "./modules/loader.js";
import { addBuiltins } from "./more-builtins.js";
import { type Options, readEnvFile, readOptions } from "./options.js";
import { StandardStreams } from "./standard-streams.js";
import { runTestFiles } from "./tests/runner.js";
import { watchTests } from "./tests/watch.js";
import { installWarnings } from "./warnings.js";

/** A tool that found no figures would report that nothing was covered. */
const NO_COVERAGE = "coverage (NODE_V8_COVERAGE) cannot be measured in Sandtab. Run the command without c8";

export default async function main(child: Child): Promise<void> {
  const connection = new Connection(child);
  const streams = new StandardStreams(connection);
  const life = new Life(child, connection, streams);
  connectCommands(connection, streams);
  installGlobals(connection, life);
  addBuiltins(child, life);
  mapCallSites(child);
  try {
    const options = readOptions(child.launch.command.argv.slice(1), process.env.NODE_OPTIONS);
    if (process.env.NODE_V8_COVERAGE) throw new Failure(NO_COVERAGE);
    for (const file of options.envFiles) readEnvFile(file);
    installWarnings(options);
    const started = start(options, new Loader(child, options.conditions), streams);
    watchTests(options, started, life);
    await life.live(started);
  } catch (error) {
    if (!isFailure(error)) throw error;
    if (error.status === 0) stdout.write(`${error.message}\n`);
    else stderr.write(`node: ${messageOf(error)}\n`);
    life.exit(error.status);
  }
}

async function start(options: Options, loader: Loader, streams: StandardStreams): Promise<void> {
  const { code, args, execArgv } = options;
  const [script] = code === undefined && args[0] !== "-" ? args : [];
  const shown = script === undefined ? args : [paths.resolve(process.cwd(), script), ...args.slice(1)];
  Object.assign(process, { execArgv, argv: [process.execPath, ...shown] });
  // This also lets the caller finish its preparations.
  await loadWhatRequireNeeds(script);
  if (options.runsTests) return runTestFiles(options);

  const require = loader.requireFrom(`${process.cwd()}/[eval]`);
  for (const specifier of options.requires) require(specifier);
  for (const specifier of options.imports) await loader.import(specifier, `${process.cwd()}/[eval]`);
  if (script !== undefined) return options.onlyChecks ? loader.check(shown[0] as string) : loader.runMain();

  const source = code ?? (await streams.readToEnd()).toString();
  if (code !== undefined) defineModulesAsGlobals();
  const name = code === undefined ? "[stdin]" : "[eval]";
  const print = (value: unknown) => stdout.write(`${inspection.format(value)}\n`);
  await loader.runText(source, name, options, options.prints ? print : undefined);
}

/** `require` and the synchronous calls cannot wait for a download. */
async function loadWhatRequireNeeds(script: string | undefined): Promise<void> {
  const isTyped = (path: string) => /(?<!\.d)\.[cm]?ts$/.test(path) && !path.includes("node_modules/");
  const hasTypes = [volumes.workspace, volumes.outside].some(({ entries }) => entries.keys().some(isTyped));
  const isFile = script !== undefined && volumes.follow(paths.resolve(process.cwd(), script)).entry?.type === "file";
  const source = isFile ? fileCalls.readFile(script, "utf8") : process.execArgv.join();
  await Promise.all([
    (hasTypes || process.execArgv.join().includes("typescript")) && parts.load("typescript"),
    /brotli(Dec|C)ompressSync/.test(source as string) && parts.load("brotli"),
  ]);
}

/** As in Node, `-e` needs no `require` for them. */
function defineModulesAsGlobals(): void {
  for (const [name, value] of builtins) {
    if (name in globalThis || name.includes("/") || !isBuiltin(name)) continue;
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
}
