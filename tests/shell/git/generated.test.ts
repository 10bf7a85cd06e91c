import fc from "fast-check";
import { test } from "vitest";
import { generated } from "../compare.js";
import { expectSameGit } from "./compare.js";

const one = (...values) => fc.constantFrom(...values);
const joined = (...parts) =>
  fc.tuple(...parts.map((it) => (typeof it === "string" ? fc.constant(it) : it))).map((words) => words.join(""));
const several = (step, minLength, maxLength) => fc.array(step, { minLength, maxLength, size: "max" });

/** `put` makes way for a file, whatever is there. Steps use no program that could fail differently on the two sides. */
const TOOLS = `put() { [ -d "$1" ] && rm -r "$1"; [ -f "\${1%/*}" ] && [ "\${1%/*}" != "$1" ] && rm "\${1%/*}"; mkdir -p "$(dirname "$1")"; }; :`;
const START = "mkdir d e; seq 20 > a; seq 30 50 > b; seq 60 80 > d/a; seq 90 110 > d/c; seq 5 > e/f; save start";

const path = one("a", "b", "n", "d/a", "d/c", "d/n", "e", "e/f", "n/f");
const place = fc.integer({ min: 1, max: 20 });
const edit = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .tuple(path, place, one("x", "y"))
      .map(([it, at, word]) => `if [ -f ${it} ]; then sed -i ${at}s/$/${word}/ ${it}; fi`),
  },
  fc.tuple(path, place).map(([it, last]) => `put ${it}; seq 200 ${200 + last} > ${it}`),
  joined("rm -rf ", path, " 2> /dev/null || :"),
  fc.tuple(path, path).map(([from, to]) => `if [ -f ${from} ]; then mv ${from} moving; put ${to}; mv moving ${to}; fi`),
  path.map((it) => `if [ -f ${it} ]; then chmod +x ${it}; fi`),
  one("if [ -d d ] && [ ! -e g ]; then mv d g; fi"),
);
const commit = several(edit, 1, 4).map(
  (edits) => `${edits.join("; ")}; git add -A; git commit -q --allow-empty -m work`,
);
const fork = fc
  .tuple(commit, commit)
  .map(([ours, theirs]) => `${TOOLS}; ${START}; git checkout -qb x; ${theirs}; git checkout -q master; ${ours}`);

test("merges of generated trees", () =>
  fc.assert(
    fc.asyncProperty(fork, (before) => expectSameGit(["git merge x"], { before })),
    generated(15),
  ));

const revision = one("HEAD", "x", "master", "master~");
const command = fc.oneof(
  joined(
    "git ",
    one("add ", "add ", "rm ", "rm -r --cached ", "restore ", "restore --staged ", "reset -q -- ", "stash -- "),
    path,
  ),
  joined(
    "git ",
    one("checkout ", "checkout ", "checkout -f ", "merge ", "cherry-pick ", "revert --no-edit "),
    revision,
  ),
  joined("git reset ", one("", "--soft ", "--hard ", "--keep ", "--merge "), revision),
  joined("git ", one("checkout ", "restore -s ", "restore -SW -s "), revision, " -- ", path),
  joined("git mv ", path, " ", path),
  joined(
    "git ",
    one(
      "stash",
      "stash -u",
      "stash -k",
      "stash pop",
      "stash pop",
      "merge --abort",
      "add -A",
      "commit -m c",
      "clean -fd",
    ),
  ),
);

test("generated sessions", () =>
  fc.assert(
    fc.asyncProperty(fork, several(fc.oneof(edit, command), 6, 14), (before, steps) =>
      expectSameGit([TOOLS, ...steps.map((step) => (step.startsWith("git") ? `${step} && git status -s` : step))], {
        before,
      }),
    ),
    generated(15),
  ));

const row = one("a", "b", "c", "d", "}", "", "  x", "long line");
const change = fc.tuple(fc.nat(30), fc.nat(3), several(row, 0, 3));
const versions = fc
  .tuple(
    several(row, 0, 30),
    several(change, 1, 4),
    several(change, 1, 4),
    one("\n", "\n", "\r\n"),
    several(fc.nat(4), 3, 3),
  )
  .map(([base, ours, theirs, end, dice]) =>
    [[], ours, theirs].map((changes, side) => {
      const rows = changes.reduce((all, [at, count, added]) => all.toSpliced(at, count, ...added), base);
      return rows.join(end) + (dice[side] > 0 && rows.length > 0 ? end : "");
    }),
  );

test("merges and patches of generated texts", () =>
  fc.assert(
    fc.asyncProperty(several(versions, 40, 40), (all) => {
      const files = Object.fromEntries(all.flatMap((texts, at) => texts.map((text, side) => [`${side}/f${at}`, text])));
      const merges = ["merge", "diff3", "zdiff3"].map(
        (style) => `git -c merge.conflictStyle=${style} merge x; tail -n+1 f*; git merge --abort`,
      );
      // The real git lets context that lacks its newline match in the middle of a file, and so joins two lines. Ours refuses.
      const patches =
        "for f in f*; do git diff -U2 x~ x $f > ../p; grep -q 'No newline' ../p || git apply --allow-empty ../p || echo $f; done";
      const before =
        "cp ../0/* .; save base; git checkout -qb x; cp ../2/* .; save theirs; git checkout -q master; cp ../1/* .; save ours";
      return expectSameGit([...merges, patches], { before, files });
    }),
    generated(3),
  ));
