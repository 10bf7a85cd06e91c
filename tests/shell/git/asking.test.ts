import { expect, test } from "vitest";
import { ours } from "../compare.js";
import { env, expectSameGit } from "./compare.js";

const before = String.raw`mkdir -p d/e; seq 20 > a; echo 'Foo bar' > d/b; printf 'foo\0' > d/e/bin; echo '*.log' > .gitignore; save one
git tag -m first v1; git checkout -qb x; sed -i s/^3$/foo/ a; save two; git tag light; git checkout -q master
git mv a z; sed -i 's/^15$/ 15/; s/^9$/nine/' z; GIT_AUTHOR_NAME=Bo save three; git merge -q x; git gc -q`;

test("revisions and refs", () =>
  expectSameGit(
    `git rev-parse HEAD v1 x..master; git rev-parse --short HEAD; git rev-parse --short=10 HEAD^2; git rev-parse --abbrev-ref HEAD
    git rev-parse --verify -q none; git rev-parse none; git rev-parse --symbolic-full-name x; git rev-parse --git-dir --show-toplevel
    (cd d/e; git rev-parse --git-dir --show-prefix --show-cdup --is-inside-work-tree --is-bare-repository); git -C .git rev-parse --git-dir
    git symbolic-ref HEAD; git symbolic-ref --short HEAD; git for-each-ref; git for-each-ref --count=1 --sort=-creatordate refs/tags
    git merge-base x HEAD~; git merge-base --is-ancestor x master; git --no-pager merge-base --is-ancestor master x
    git describe; git describe --tags; git describe --tags x; git describe --long v1; git describe --abbrev=0; git describe --match none
    echo 1 >> z; git describe --always --dirty --match none; git symbolic-ref HEAD refs/heads/x; git status -sb`,
    { before },
  ));

test("files and objects", () =>
  expectSameGit(
    `echo 1 >> z; rm d/b; mkdir u; touch u/f n.log; git ls-files; git ls-files -s d; git ls-files -m; git ls-files -d; git ls-files -z '*b*'
    git ls-files -o; git ls-files -co --exclude-standard; git ls-files -oi --exclude-standard; git ls-files -o --directory; git ls-files --error-unmatch u
    (cd d; git ls-files; git ls-files --full-name ..; git ls-tree HEAD; git ls-tree -r --full-name HEAD e)
    git ls-tree HEAD; git ls-tree -rl v1; git ls-tree -rt --name-only HEAD; git ls-tree -d HEAD; git ls-tree HEAD d; git ls-tree HEAD d/ z
    git cat-file -p HEAD; git cat-file -p v1; git cat-file -p HEAD:d; git cat-file -t v1; git cat-file -s HEAD:z; git cat-file commit v1; git cat-file -e HEAD:no
    git check-ignore n.log u/f; git check-ignore -v d/x.log; git check-ignore z`,
    { before },
  ));

test("grep and blame", () =>
  expectSameGit(
    `echo foo > u; git grep foo; git grep -nIi foo; git grep -l -e foo -e bar; git grep -c 1; git grep -L foo; git grep none; git grep -q foo
    git grep -n -C1 -wE '1|nine'; git grep -oh 'F..'; git grep foo x -- a; git grep --untracked foo -- '*u'; (cd d; git grep -i foo); git grep -v -m1 1 z
    git blame z; git blame -w -L 8,+9 z; git blame -s v1 -- a; git blame -el --date=short -L3,4 -L19 z; git blame u; git blame -L 99 z
    echo more >> z; git blame -s z; git grep --cached more`,
    { before },
  ));

const CHANGES = String.raw`sed -i 's/^2$/two/; s/^19$/x/' z; git mv d/b 'd/c c'; echo more >> 'd/c c'; printf 'new\0' > d/e/bin
printf 'no end' > é; : > empty; ln -s z link; chmod +x z; git rm -q .gitignore; git add -A; git diff --cached --binary > ../p; git reset -q --hard`;

test("patches", () =>
  expectSameGit(
    `git apply --check ../p; git apply --stat ../p; git apply --numstat ../p; git apply ../p; git status -s; git apply ../p
    git apply -R < ../p; git status -s; git apply --cached ../p; git status -s; git reset -q --hard; echo 0 >> z; git apply --index ../p
    git checkout -q z; git apply --index --exclude='d/*' ../p; git status -s; git reset -q --hard; (cd d; git apply ../../p); git status -s
    git reset -q --hard; git clean -fdq; sed -i '1i 0' z; git apply ../p; git status -s; git apply --3way ../p; git reset -q --hard
    sed -i s/^2$/mine/ z; save mine; git apply -3 ../p; git status -s; cat z; git reset -q --hard; git apply /dev/null; git apply none
    sed -i 's/^10$/ten/' z; git diff > ../q; git diff -U0 > ../bare; git checkout -q z; sed -i '4a 4.5' z; git apply ../q; git diff; git checkout -q z
    git apply ../bare; git apply --unidiff-zero ../bare; git diff; git checkout -q z; sed 's/,7 /,2 /g' ../q | git apply --recount; git diff
    git checkout -q z; sed 's/,7 /,9 /g' ../q | git apply; sed -i 's/^11$/11\r/' z; git apply ../q; git apply --ignore-whitespace ../q; git diff
    cd ..; mkdir a b; seq 5 > a/f; seq 6 > b/f; echo g > b/g; diff -ruN a b > plain; git -C a apply ../plain; git apply -R --directory=b plain; rm plain`,
    { before: `${before}; ${CHANGES}` },
  ));

const creation = (path, mode = "100644") =>
  `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+..\n\\ No newline at end of file\n`;

test.for([
  creation("../x"),
  creation("d/../../x"),
  creation(".git/hooks/x"),
  creation(".GIT/x"),
  creation("up/x"),
  creation("l", "120000") + creation("l/x"),
  creation("l/x") + creation("l", "120000"),
  creation("file/x"),
  creation("d"),
  "diff --git a/file b/x\nrename from file\nrename to ../x\n",
  "diff --git a/c b/x\ncopy from .git/config\ncopy to x\n",
])("a patch that reaches too far changes nothing: %j", async (patch) => {
  const script = "git init -q r; cd r; ln -s .. up; git apply < ../p";
  const found = await ours(script, { env, files: { p: creation("fine") + patch, "r/file": "mine", "r/d/f": "mine" } });
  expect(found).toMatchObject({
    stderr: expect.stringMatching(/^(error|fatal): /),
    files: { "r/file": "mine", "r/d/f": "mine" },
  });
  expect(found.status).not.toBe(0);
  expect(Object.keys(found.files).filter((name) => /(^|\/)(x|fine)$/.test(name))).toEqual([]);
});

test.for([
  ["rebase master", "rebase"],
  ["push", "push"],
  ["add -p", "-p"],
  ["merge -s ours x", "-s"],
  ["stash create", "create"],
  ["branch --format='%(color:red)'", "color:red"],
  ["cherry-pick a b", "several"],
  ["clone git@127.0.0.1:a/b", "other than a path"],
  ["apply --reject", "--reject"],
])("git %s is refused by name", async ([command, name]) => {
  const found = await ours(`git init -q; git commit -q --allow-empty -m one; git ${command}`, { env });
  expect(found).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(name) });
});
