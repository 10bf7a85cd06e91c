import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { ours } from "../compare.js";
import { env, expectSameGit, real } from "./compare.js";

const root = mkdtempSync(join(tmpdir(), "sandtab-git-"));
// The real programs are run synchronously, so the server needs a process of its own.
const SERVER = `const { answerGit } = await import("./tests/support/git-http.ts");
(await import("node:http")).createServer((...both) => answerGit(process.argv[1], ...both))
  .listen(0, "127.0.0.1", function () { console.log(this.address().port); });`;
const server = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", SERVER, root]);
afterAll(() => {
  server.kill();
  rmSync(root, { recursive: true });
});
const host = `127.0.0.1:${Number((await once(server.stdout, "data"))[0])}`;
const url = `http://${host}`;

// `new.git` is `old.git` after some more work. In a hostile repository, `tree NAME` puts a file in a folder of that name.
real(
  String.raw`n=0; save() { git add -A; GIT_COMMITTER_DATE="$((1700000000 + ++n)) +0100" git commit -qm "$1"; }
git init -q -b main w; cd w; mkdir d; echo run > d/run; chmod +x d/run; ln -s d/run link
for i in {1..12}; do seq $i 900 > a; seq $((i * 9)) > d/f$((i % 3)); save $i; done
git tag -m one v1 HEAD~3; git tag light; git branch gone; git checkout -qb f/x HEAD~; echo x > x; save x; git checkout -q main
git clone -q --bare . ../old.git; git -C ../old.git gc -q
git branch -qD gone; git branch -f f/x HEAD~2; git branch fresh; echo more >> a; save more; git tag -m two v2; git tag -m late v0 HEAD~5
git clone -q --bare . ../new.git; cd ..; git init -q --bare -b main empty.git
hostile() {
  git init -q --bare -b main $1.git; export GIT_DIR=$1.git
  inner=$(printf '100644 blob %s\tx\n' $(echo x | git hash-object -w --stdin) | git mktree)
  link=$(printf .. | git hash-object -w --stdin)
  git update-ref HEAD $(git commit-tree -m bad $(printf "$3040000 tree $inner\t$2\n" | sed s/LINK/$link/ | git mktree))
}
hostile up ..; hostile inside .git; hostile upper .GIT; hostile link l '120000 blob LINK\tl\n'`,
  root,
);

const LOOK = "git status -sb; git branch -avv; git tag; git log --oneline --all --decorate; cat .git/config";
const cloned = (options) => `cd ..; rm -rf r; git clone ${options} r; cd r`;

test.for([
  `${url}/old.git`,
  `${url}/moved/old.git/ -o up -b f/x`,
  `http://me:secret@${host}/private/old.git --no-tags`,
  `--depth 2 ${url}/old.git`,
  `--single-branch -b v1 ${url}/old.git`,
  `${root}/old.git`,
  `file://${root}/w`,
])("git clone %s", (options) => expectSameGit([cloned(options), LOOK, "git show --stat"]));

test("clones that are empty, bare or refused", () =>
  expectSameGit(`cd ..; git clone -q ${url}/empty.git; git -C empty branch --show-current | wc -l; rm -rf empty
  git clone -q --bare ${url}/old.git; git -C old.git for-each-ref; git clone old.git; git -C old log -1; rm -rf old.git
  git clone ${url}/old.git; git clone ${url}/none.git; git clone none; git clone -b none ${url}/new.git; git clone ${url}/cut/new.git
  mkdir here; cd here; git clone -b none ${url}/new.git .; ls -A`));

test.for([url, root])("fetch and pull from %s", (base) =>
  expectSameGit(
    `${cloned(`-q ${base}/old.git`)}; git remote set-url origin ${base}/new.git; git remote -v; git checkout gone; git switch -
    git fetch origin main 2>&1; git fetch -p 2>&1; git fetch 2>&1; git status; ${LOOK}
    echo mine >> a; git pull; git checkout -q a; git pull; git reset -q --hard HEAD~; echo mine > mine; save mine; git pull; git pull --ff-only
    git pull --no-rebase; git log -1; git fetch origin main:main; git fetch origin f/x:copy; git fetch origin none; git reflog
    git remote add other ${base}/old.git; git fetch --all; git switch f/x; git checkout -t other/f/x; git remote remove origin; git branch -avv`,
  ),
);

test("a shallow clone grows", () =>
  expectSameGit(`${cloned(`--depth 1 ${url}/old.git`)}; git remote set-url origin ${url}/new.git; git pull; git log --oneline
  git fetch --depth 4; git log --oneline; git fetch --unshallow; git log --oneline; git fetch; git tag; git rev-parse --is-shallow-repository`));

test("a password is not shown", async () => {
  const { status, stderr } = await ours(`git clone http://me:wrong@${host}/private/old.git`, { env });
  expect([status, stderr]).toEqual([
    128,
    `Cloning into 'old'...\nfatal: Authentication failed for '${url}/private/old.git/'\n`,
  ]);
});

test.for(["up", "inside", "upper", "link"])("the hostile repository '%s' writes nowhere", async (name) => {
  const script = `mkdir box; cd box; git clone -q ${url}/${name}.git a || echo refused; git clone -qn ${root}/${name}.git b; cd b
  git reset -q --hard || git checkout -q HEAD -- . || git restore -s HEAD . || echo refused; git reset -q; git checkout .; rm -rf l
  git checkout -q --orphan empty; git rm -rqf --cached .; git merge main || echo refused`;
  const { stdout, files } = await ours(script, { env });
  expect(stdout.match(/refused/g)).toHaveLength(3);
  expect(Object.keys(files).filter((path) => /(^|\/)x$|^box\/a\//.test(path))).toEqual([]);
});
