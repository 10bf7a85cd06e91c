import { test } from "vitest";
import { expectSameGit } from "./compare.js";

const S = "git status -sb";
const START = "mkdir d; seq 20 > a; seq 30 50 > b; echo c > d/c; save one; echo 21 >> a; save two";
const withErrors = { withErrors: true };

test("branches and tags", () =>
  expectSameGit(
    `git branch; git branch x; git branch -m main; git branch --show-current; git branch -m master; ${START}
    git branch x; git branch x; git branch y HEAD~; git branch 'a b'; git branch z nothing; git branch x/y; git branch -v
    git branch -f y; git branch -f master HEAD~; git branch -f y HEAD~; git branch --merged y; git branch --no-merged y; git branch --contains
    git branch -t t master; git branch -u y x; git branch -vv; git branch --unset-upstream x; git branch --list '[xy]'
    git branch -m y f/y; git branch -m x t; git branch -M x t; git branch -m main; git branch -m f/y f; git reflog; git reflog f; cat .git/config
    git checkout -q f; git branch -d main; git branch -d f; git branch -d none; git branch -D t
    git branch --sort=-committerdate --format='%(HEAD) %(refname:short) %(objectname:short) %(subject) %(committerdate:iso)'
    git tag v1; git tag v1; git tag -a v10 -m 'ten  ' main; git tag -m two v2 main; git tag -f v1 main; git tag; git tag -n
    git tag -l 'v1*'; git tag --sort=-v:refname; git tag --points-at main; git show -s v10; git tag -d v2 none; git tag 'a..b'`,
    withErrors,
  ));

test("switching", () =>
  expectSameGit(
    `git checkout -b first; git switch -c master; ${START}
    git checkout -b x; git checkout -b x; git checkout x; git checkout -; git switch -; git checkout none; git switch none
    echo e > e; git rm -q b; save three; echo edit >> d/c; git checkout master; git switch x; git checkout -B x master; ${S}
    git checkout HEAD~; git status; git branch; git checkout --detach master; save lost; git status; git checkout master
    git switch -d x; git switch -C x HEAD~; git checkout -t -b y master; git checkout; git switch -c z; git reflog
    git tag v1 master; git checkout -q v1; git status; git checkout --orphan o; ${S}; git checkout -f master; git switch --orphan p; ls; git switch x`,
    withErrors,
  ));

test("a switch never costs a change", () =>
  expectSameGit(
    `${START}; git checkout -qb x; echo x > new; rm -r d; echo file > d; mkdir n; echo x > n/f; echo 22 >> a; save x; git checkout -q master
    echo mine >> a; git checkout x; git add a; git switch x; git reset -q --hard
    echo mine > new; git checkout x; git checkout -b y x; git branch; rm new
    echo mine > d/u; git checkout x; rm d/u; echo mine > n; git checkout x; git checkout -f x`,
    withErrors,
  ));

test("restoring paths", () =>
  expectSameGit(
    `${START}; echo 1 | tee -a a b d/c > new; git add new b; git checkout a; git checkout -- none; git restore d; ${S}
    git restore --staged b new; ${S}; git checkout HEAD~ a; git checkout HEAD~ -- b; ${S}; git restore -SW .; git restore; ${S}
    git add new; git restore --source HEAD~ .; ${S}; rm -r d; git checkout .; (cd d; echo 2 > c; git restore c); git restore -s none a; ${S}`,
    withErrors,
  ));

test("reset", () =>
  expectSameGit(
    `echo 1 > z; git add z; git reset; git add z; git reset z; git add z; git reset --hard; ${START}
    echo 1 | tee -a a b > new; git add .; git reset HEAD a; git reset -- new; git reset none; git reset --hard a; git reset; ${S}
    git reset --soft HEAD~; ${S}; git reset ORIG_HEAD; git reset HEAD~ a; ${S}; git add new; git reset --hard; ${S}
    echo 1 >> b; git reset --keep HEAD~; ${S}; git reset --merge ORIG_HEAD; ${S}; git reflog
    echo 1 >> a; git reset --keep HEAD~ 2>/dev/null; git reset --merge HEAD~ 2>/dev/null; ${S}`,
    withErrors,
  ));

test("stash", () =>
  expectSameGit(
    `git stash; ${START}; git stash; git stash pop; git stash list
    echo 1 | tee -a a b new > u; git add b new; rm d/c; git stash; ${S}; git stash list; git stash show; git stash show -p; git stash apply
    git stash -u -m 'with u'; ${S}; git log --graph --format='%H %s' stash; git stash pop --index 1; git stash list; git stash -k; ${S}
    git stash push -m only b; ${S}; git stash save some words; git stash list; git stash drop 'stash@{1}'; git stash list
    git stash drop; git stash drop -q; echo mine > u; git stash pop; rm u; git reset --hard; git stash branch s; git stash list
    git stash -qu; echo other >> a; git stash pop -q; git checkout -q .; git clean -fq; echo other >> a; save other; git stash pop; cat a; git stash
    git reset --hard; git stash clear; git stash list; git rm --cached b; echo kept >> b; git stash; git stash show -p`,
  ));

test("rm, mv and clean", () =>
  expectSameGit(
    `${START}; echo 1 >> a; git rm a; git add a; git rm a; echo 2 >> a; git rm --cached a; git rm -f a; git rm d; git rm none; git rm -rn d
    git rm --cached b; git add b; git mv b d; git mv -v d e; git mv none x; echo u > u; git mv u v; git mv e/b u; git mv -f e/b u; git mv e e/f; ${S}
    save three; mkdir -p x/y empty logs mixed; touch f e/f e/g.log x/y/z logs/a.log mixed/a.log mixed/b; git init -q inner; echo '*.log' > .git/info/exclude
    git clean; git clean -n; git clean -nd; git clean -ndx; git clean -nX; git clean -ndX; git clean -n x e; git clean -nd -e f; (cd e; git clean -n)
    git clean -fd; git clean -fdx; rm -rf inner`,
    withErrors,
  ));

const FORKED = `${START}; git checkout -qb x; sed -i s/^3$/x/ a; echo e > e; save x; git checkout -q master`;

test("merges that go well", () =>
  expectSameGit(
    `${FORKED}; git merge none; git merge HEAD~; git merge x; git reset -q --hard HEAD~; git merge --no-ff x -m joined; git reset -q --hard HEAD~
    git merge --squash x; git commit --no-edit; git log -1; git reset -q --hard HEAD~; sed -i s/^15$/m/ a; save m; git merge --ff-only x
    echo mine >> a; git merge x; git add a; git merge x; git reset -q --hard; echo mine > e; git merge x; rm e; echo kept >> b
    git merge --no-commit x; git status; git merge --abort; git merge --abort; git checkout -qb y; git tag -m note v x; git merge v; ${S}
    git log --graph --stat; git reflog --format=%gs | grep -v 'updating HEAD'; git checkout -q --orphan o; git commit -qm o; git merge x`,
    withErrors,
  ));

test("a conflict from start to end", () =>
  expectSameGit(
    `${FORKED}; sed -i s/^3$/m/ a; echo other > e; save m; echo kept >> b; git merge x; git status; git diff; cat a e .git/MERGE_MSG
    git commit -m no; git merge x; git checkout x; git switch x; git checkout a; git stash; git reset --soft; git merge --abort; ${S}
    git -c merge.conflictStyle=diff3 merge x; cat a; git checkout --theirs a; git restore --ours e; git add a e; git status; git merge --continue
    git show; git reset -q --hard HEAD~; git merge -X theirs x; cat a e; git reset -q --hard HEAD~; git merge x; git commit -a --no-edit; git log -1`,
  ));

test("cherry-pick and revert", () =>
  expectSameGit(
    `${FORKED}; echo 1 >> b; save m; git cherry-pick -x x; git revert --no-edit HEAD; git cherry-pick -n x; git status; git reset -q --hard
    sed -i s/^3$/m/ a; save n; git cherry-pick x; git status; cat a; git cherry-pick --abort; git cherry-pick x; git add a; git cherry-pick --continue
    git revert --no-edit x; git status; cat a; git revert --abort; git revert -n HEAD; git status; git commit --no-edit; git log; git reflog`,
  ));

test.each([
  ["git mv a z", "sed -i s/^3$/x/ a"],
  ["git mv a z; sed -i s/^3$/y/ z", "sed -i s/^3$/x/ a"],
  ["git mv a z", "git mv a y; echo 1 >> y"],
  ["git mv a z; sed -i s/^3$/y/ z", "git mv a y; sed -i s/^3$/x/ y"],
  ["git mv a z", "git mv a z; echo 1 >> z"],
  ["git mv a z", "git rm a"],
  ["git mv a z; echo 1 >> z", "git rm a"],
  ["git mv a z", "echo 1 >> a; echo new > z"],
  ["git mv a z; echo 1 >> b", "git mv b z; echo 1 >> a"],
  ["echo 1 >> a", "git rm a"],
  ["git mv d e", "echo new > d/n"],
  ["git mv d e", "git mv a d/a"],
  ["echo file > n", "mkdir n; echo in > n/f"],
  ["echo 1 >> a", "rm a; mkdir a; echo in > a/f"],
  ["git rm -qr d; git mv a d; echo 1 >> b", "echo 1 >> d/c; git rm -q b"],
  ["chmod +x a", "echo 1 >> a"],
  ["echo 1 >> a", "rm a; ln -s b a"],
  ["ln -s a l", "ln -s b l"],
  [String.raw`printf 'a\0' > a`, String.raw`printf 'b\0' > a`],
  ["echo '* merge=union' > .git/info/attributes; echo 1 >> a", "echo 2 >> a"],
])("`%s` is merged with `%s`, both ways", (ours, theirs) =>
  expectSameGit(
    "git merge x; git status; git ls-files -s; git grep --untracked -a ^; git reset -q --hard m; git checkout -q x; git merge m",
    {
      before: `${START}; git checkout -qb x; ${theirs}; save x; git checkout -q master; ${ours}; save m; git tag m`,
    },
  ),
);

test("a merge with two bases", () =>
  expectSameGit("git -c merge.conflictStyle=diff3 merge x", {
    before: `${FORKED}; sed -i s/^3$/m/ a; save m; git tag m; git merge x || sed -i '/^[<=>]/d' a; save mx
    git checkout -q x; git merge m || sed -i '/^[<=>]/d' a; save xm; git checkout -q master`,
  }));
