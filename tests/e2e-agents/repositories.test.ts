// A coding agent's whole job, on the published source of two real projects. Each is fetched when the test runs.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { downloadOnce } from "../../scripts/download-once.js";
import { loops } from "../support/agent-loops.js";
import { latestResults, serveModel } from "../support/model-server.js";
import { realPackages } from "../support/package-index.js";
import { launchChromium, loadSandbox, serveLibrary } from "../support/pages.js";
import { kitInTab } from "./kit-in-tab.js";

const PROJECTS = {
  python: {
    download: [
      "python3",
      "-m pip download --disable-pip-version-check --no-deps --no-binary pathspec pathspec==0.12.1",
    ],
    folder: "pathspec-0.12.1",
    file: "pathspec/patterns/gitwildmatch.py",
    right: "\t\t\t\tregex += '[^/]*'",
    wrong: "\t\t\t\tregex += '[^/]+?'",
    tests: "python -m unittest discover -t . -s tests",
    failure: /Ran 119 tests.*FAILED \(failures=\d+\)/s,
    search: "rg -n -F 'regex += ' pathspec",
    success: /Ran 119 tests.*\n\nOK/,
  },
  javascript: {
    download: ["npm", "pack --silent @fastify/error@4.1.0"],
    folder: "package",
    file: "index.js",
    right: "  code = code.toUpperCase()",
    wrong: "  code = code.toLowerCase()",
    tests: "node --test > /tmp/log; status=$?; grep -E '^(not ok|# )' /tmp/log; exit $status",
    failure: /not ok \d+ - .*# fail [1-9]/s,
    search: "grep -rn 'code = ' --include='*.js' --exclude-dir=test .",
    success: /# pass 19\n# fail 0/,
  },
};

/** The project's own archive, but for the one line. */
function withBug({ download: [command, args], folder, file, right, wrong }) {
  const work = mkdtempSync(join(tmpdir(), "sandtab-project-"));
  try {
    const words = args.split(" ");
    execFileSync("tar", ["-xzf", downloadOnce(words.at(-1).replace("/", "-"), command, words), "-C", work]);
    const original = readFileSync(join(work, folder, file), "utf8");
    expect(original.split(`\n${right}\n`)).toHaveLength(2);
    writeFileSync(join(work, folder, file), original.replace(`\n${right}\n`, `\n${wrong}\n`));
    return { original, archive: execFileSync("tar", ["-cz", "-C", work, folder]).toString("base64") };
  } finally {
    rmSync(work, { recursive: true });
  }
}

function conversation({ folder, file, right, wrong, tests, search }) {
  const bash = (command) => ({ calls: [{ name: "bash", args: { command } }] });
  const path = `/mnt/data/${folder}/${file}`;
  const args = { command: "str_replace", path, old_str: wrong, new_str: right };
  const operation = { type: "update_file", path: `${folder}/${file}`, diff: `@@\n-${wrong}\n+${right}\n` };
  return [
    bash(`tar xzf /mnt/data/project.tgz && cd ${folder} && git init -q && git add -A && git commit -qm Start`),
    bash(tests),
    bash(search),
    { calls: [{ name: "edit", args, operation }] },
    bash(tests),
    bash("git status --short && git diff"),
    { text: "Mended." },
  ];
}

const page = await loadSandbox(await (await launchChromium()).newPage(), await serveLibrary(), realPackages());

describe.each(Object.keys(PROJECTS))("in %s", (language) => {
  const project = PROJECTS[language];
  const { original, archive } = withBug(project);

  // The two loops that are left out differ from others only in where they put pictures.
  const names = Object.keys(loops).filter((name) => !["gemini-2", "ai-sdk-6"].includes(name));
  test.for(names)("%s: a planted bug is found and mended, the tests pass, and the diff is shown", async (name) => {
    await page.evaluate(`import("./lib/agents.js").then(async ({ toolkit }) => {
      await globalThis.context?.stop();
      globalThis.context = await sandbox.createContext({ name: "chat", language: "${language}" });
      globalThis.kit = toolkit(context, { tools: ["run_code", "bash", "edit"] });
      await kit.upload(new Blob([Uint8Array.from(atob("${archive}"), (it) => it.charCodeAt(0))]), "project.tgz");
    })`);
    const model = await serveModel(conversation(project));
    expect(await loops[name](await kitInTab(page, name), model.url, "Mend /mnt/data/project.tgz")).toBe("Mended.");

    const { folder, file, right, wrong } = project;
    const [unpacked, failing, found, , passing, diff] = model.requests.slice(1).map(latestResults);
    expect(unpacked).toMatch(new RegExp(`${folder}/.*created`));
    expect(unpacked).not.toContain(".git/");
    expect(unpacked.length).toBeLessThan(1000);
    expect(failing).toMatch(project.failure);
    expect(found).toContain(wrong);
    expect(passing).toMatch(project.success);
    expect(diff.match(/^ M .*|^\?\? .*/gm)).toEqual([` M ${file}`]);
    expect(diff.match(/^[-+].*/gm)).toEqual([`--- a/${file}`, `+++ b/${file}`, `-${wrong}`, `+${right}`]);
    expect(await page.evaluate((path) => context.files.readText(path), `${folder}/${file}`)).toBe(original);
  });
});
