// `node --test`: finds the test files, and runs each in a process of its own.

import paths from "node:path";
import childProcess from "../../node/child-process/index.js";
import { volumes } from "../../node/lent.js";
import { process } from "../../node/lifetime.js";
import { stderr, stdout } from "../../node/stdio.js";
import { hasFailed, type Result } from "../../node/test/results.js";
import type { Options } from "../options.js";
import { REPORTERS, type Reporter } from "./reporters.js";
import { CHILD_VARIABLE, RESULT_MARK } from "./watch.js";

const SCRIPT = /(?<!\.d)\.[cm]?[jt]s$/;
const TEST_NAME = /(^|\/)(test|test-[^/]+|[^/]+[._-]test)\.[cm]?[jt]s$/;
/** Each has a copy of the files, and the rest of the context needs workers too. */
const MOST_AT_ONCE = 4;

/** What a file printed, or one of its tests. */
type Event = string | Result;

export async function runTestFiles({ args, execArgv, reporter: name, concurrency }: Options): Promise<void> {
  const missing = args.find((it) => filesFor(it).length === 0 && !volumes.follow(absolute(it)).entry);
  if (missing !== undefined) {
    stderr.write(`Could not find '${absolute(missing)}'\n`);
    process.exitCode = 1;
    return;
  }
  const files = [...new Set((args.length > 0 ? args : ["."]).flatMap(filesFor))].sort();
  const reporter = REPORTERS[name]?.(stdout.write) as Reporter;
  const flags = execArgv.filter((it) => it !== "--test");
  const width = Math.min(concurrency ?? Math.max(1, navigator.hardwareConcurrency - 1), MOST_AT_ONCE);

  // The files run side by side, and are reported in order.
  const queues = files.map((): Event[] => []);
  const ended = new Set<number>();
  let [next, shown] = [0, 0];
  function show(): void {
    for (; shown < files.length; shown++) {
      for (const event of queues[shown]?.splice(0) ?? []) {
        if (typeof event === "string") reporter.print(event);
        else reporter.add(event);
        if (typeof event !== "string" && hasFailed(event)) process.exitCode = 1;
      }
      if (!ended.has(shown)) return;
    }
  }
  async function work(): Promise<void> {
    for (let index = next++; index < files.length; index = next++) {
      await runFile(files[index] as string, flags, (event) => {
        queues[index]?.push(event);
        show();
      });
      ended.add(index);
      show();
    }
  }
  await Promise.all(Array.from({ length: width }, work));
  reporter.end();
}

const absolute = (path: string) => paths.resolve(process.cwd(), path);

/** For a file, a folder or a glob. */
function filesFor(given: string): string[] {
  const path = absolute(given);
  const type = volumes.follow(path).entry?.type;
  if (type === "file") return [path];
  if (type === "folder") {
    const isInTests = (file: string) => /(^|\/)test\//.test(file.slice(path.lastIndexOf("/")));
    return filesBelow(path).filter((file) => SCRIPT.test(file) && (TEST_NAME.test(file) || isInTests(file)));
  }
  const start = path.search(/[*?{[]/);
  const pattern = patternOf(path);
  return start < 0 ? [] : filesBelow(path.slice(0, path.lastIndexOf("/", start))).filter((file) => pattern.test(file));
}

function filesBelow(folder: string): string[] {
  const { volume, path } = volumes.follow(folder);
  return volume.children(path).flatMap((entry) => {
    const name = paths.basename(entry.path);
    if (name === "node_modules" || name.startsWith(".")) return [];
    return entry.type === "folder" ? filesBelow(`${folder}/${name}`) : `${folder}/${name}`;
  });
}

const GLOB_PARTS: Record<string, string> = {
  "**/": "(?:.*/)?",
  "**": ".*",
  "*": "[^/]*",
  "?": "[^/]",
  "{": "(?:",
  "}": ")",
  ",": "|",
  "[!": "[^",
};

function patternOf(glob: string): RegExp {
  return new RegExp(`^${glob.replace(/\*\*\/?|\[!|[*?{},.+^$()|\\]/g, (part) => GLOB_PARTS[part] ?? `\\${part}`)}$`);
}

/** A file counts as a test itself if it has none, or fails for another reason than theirs. */
async function runFile(file: string, flags: string[], onEvent: (event: Event) => void): Promise<void> {
  const started = performance.now();
  const env = { ...process.env, [CHILD_VARIABLE]: "child-v8" };
  const child = childProcess.spawn(process.execPath, [...flags, file], { env, stdio: ["ignore", "pipe", "pipe"] });
  const results: Result[] = [];
  function onLine(line: string): void {
    const [printed = "", json] = line.split(RESULT_MARK);
    if (printed || json === undefined) onEvent(printed);
    if (json === undefined) return;
    results.push(JSON.parse(json));
    onEvent(results.at(-1) as Result);
  }
  for (const stream of [child.stdout, child.stderr]) {
    let rest = "";
    stream?.setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() as string;
      lines.forEach(onLine);
    });
    stream?.on("end", () => rest && onLine(rest));
  }
  child.on("error", (error) => onEvent(error.message));
  await new Promise((resolve) => child.on("close", resolve));

  const { exitCode, signalCode } = child;
  if (results.some(hasFailed) || (results.length > 0 && exitCode === 0)) return;
  const facts = { exitCode, signal: signalCode, error: "test failed", code: "ERR_TEST_FAILURE" };
  const failure = exitCode === 0 ? undefined : { type: "testCodeFailure", shown: "'test failed'", facts };
  const durationMs = performance.now() - started;
  onEvent({ kind: "test", name: file, location: `${file}:1:1`, durationMs, diagnostics: [], children: [], failure });
}
