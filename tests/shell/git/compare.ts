import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { ours, theirs } from "../compare.js";

const DATE = "1700000000 +0100";

export const env = {
  GIT_AUTHOR_NAME: "Ann Author",
  GIT_AUTHOR_EMAIL: "ann@example.com",
  GIT_COMMITTER_NAME: "Ann Author",
  GIT_COMMITTER_EMAIL: "ann@example.com",
  GIT_AUTHOR_DATE: DATE,
  GIT_COMMITTER_DATE: DATE,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_EDITOR: "true",
};

/** Runs a script with the machine's own programs, and gives its output. */
export function real(script, cwd) {
  const all = { PATH: process.env.PATH, HOME: "/nonexistent", ...env };
  const done = spawnSync("bash", ["-ec", script], { cwd, env: all, encoding: "utf8", maxBuffer: 2 ** 30 });
  expect(done.status, `${script}\n${done.stdout}${done.stderr}`).toBe(0);
  return done.stdout;
}

/** All that the real git can tell of the repository in the folder `r`, once it has found nothing wrong with it. */
const INSPECTION = `cd r; git fsck --strict --no-dangling 2>&1 | grep -v ^notice || true
git for-each-ref; cat .git/HEAD; git ls-files --stage; git status --porcelain; git stash list
find . -name .git -prune -o -type f -perm -u+x -print | sort`;

/** `save` commits everything, a minute later each time. */
const PRELUDE = `n=0
save() { export GIT_COMMITTER_DATE="$((1700000000 + ++n * 60)) +0100"; git add -A; git commit -qm "$1"; }
`;

/**
 * Runs each step with our git and with the real one, in a new repository. The output, whether each step succeeds, the
 * files and the repository must be the same. `before` is run by the real git on both sides.
 */
export async function expectSameGit(steps, { before = "", files = {}, withErrors = false } = {}) {
  const list = typeof steps === "string" ? steps.trim().split(/\s*\n\s*/) : steps;
  const traced = list.map((step) => `echo '$ ${step.replaceAll("'", "'\\''")}'\n{ ${step}\n} || echo failed`);
  const script = `cd r; ${PRELUDE}${before ? "n=1000\n" : ""}${withErrors ? "exec 2>&1\n" : ""}${traced.join("\n")}`;
  const options = {
    env,
    files,
    timeoutMs: 100_000,
    prepare: (folder) => real(`git init -q -b master r; cd r; ${PRELUDE}${before}`, folder),
    inspect: (folder) => ({ repository: real(INSPECTION, folder) }),
  };
  const [wanted, found] = [await theirs(script, options), await ours(script, options)];
  const outside = ({ files }) => Object.fromEntries(Object.entries(files).filter(([name]) => !/\.git\//.test(name)));
  const story = `${before}\n${list.join("\n")}\nOur errors:\n${found.stderr}`;
  expect(found.stdout, story).toBe(wanted.stdout);
  expect(outside(found), story).toEqual(outside(wanted));
  expect(found.stderr).not.toMatch(/^git: /m);
}
