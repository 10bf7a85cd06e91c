import { test } from "vitest";
import { expectSameGit } from "./compare.js";

const STATUS = "git status; git status -sb; git status --porcelain -uall";

test("a first session", () =>
  expectSameGit(
    `${STATUS}; git log; git commit -m nothing
    git init; git init -q -b main ../other; git -C ../other status
    mkdir -p src/deep; seq 30 > src/a.py; printf 'no end' > b; echo x > src/deep/c; ${STATUS}
    git add missing; git add src; ${STATUS}; git diff --cached --stat
    git commit -m first -m 'and more  '; ${STATUS}; git commit -m again
    git add -v .; git commit -m ''; git commit -m second --author 'Bo <bo@example.com>' --date 2020-02-03T04:05:06+02:00
    sed -i 's/^7$/seven/; s/^25$/x/' src/a.py; printf ' at all' >> b; rm src/deep/c; ${STATUS}; git commit -m no
    git diff; git diff -U0; git diff --stat; git diff --numstat --summary; git diff --name-status HEAD~; git diff --quiet
    (cd src; git status; git status -s; git diff --name-only .; git add -n -u .; git add ../../x; git log --oneline -- a.py)
    git commit -m only b; ${STATUS}; git commit -am rest; git commit --amend -m amended; git commit --amend --no-edit -s
    git log; git log --stat; git log -p -2; git log --oneline --stat -p; git log --reverse --format='%h %an %ad %s%n%b'
    git show; git show HEAD~1:b; git show HEAD:src; git show --stat HEAD^; git show HEAD:none; git log nothing; git reflog
    echo new > n; git add -N n; ${STATUS}; git diff; git commit -m no; git commit -am yes`,
    { withErrors: true },
  ));

test("ignored files", () =>
  expectSameGit(
    String.raw`mkdir -p build/x src/cache logs empty only; touch a.log keep.log build/x/o src/cache/c src/m.py src/top top logs/a only/z.log '#x' 'sp ' '{a,b}' a
    printf '*.log\n!keep.log\nbuild/\n/top\n**/cache\n\\#x\nsp\\ \n{a,b}\r\nlogs/*\n!logs/b\n' > .gitignore; echo '!*.log' > src/.gitignore; touch src/s.log logs/b
    ${STATUS}; git status -s --ignored; git status -s --ignored -uall; git status -uno; git status --ignored
    git add a.log; git add build; git add build/x/o; git add '*.py' only; git add -f a.log; git add -A; ${STATUS}; git status -s --ignored
    save one; echo more >> a.log; echo secret >> .git/info/exclude; touch secret; git add a.log; ${STATUS}`,
  ));

test("odd names, modes, links and binary files", () =>
  expectSameGit(
    String.raw`for f in 'a b' $'t\tab' $'new\nline' 'q"uote' 'back\slash' é 日本 😀 ～ $'bad\xe9' -dash '*' __proto__ a.b a-b; do echo "$f" > "./$f"; done
    mkdir a; echo in > a/b; printf 'a\0b' > bin; echo run > run; chmod +x run; ln -s 'a b' link; ln -s nowhere dangling; ln -s a folder; : > empty
    ${STATUS}; git status -z; git -c core.quotepath=false status -s; git add -A; git commit -m odd; git show --stat -p
    chmod -x run; chmod +x a/b; printf 'a\0c' > bin; rm link; echo file > link; rm é; ln -s run é; echo 2 >> 'a b'; rm $'bad\xe9'
    rm empty; mkdir empty; echo x > empty/x; ${STATUS}; git diff; git diff --stat --summary; git diff --binary bin | grep -c literal
    git add -A; ${STATUS}; git commit -m changed; git log --name-status -z`,
  ));

test("renames", () =>
  expectSameGit(
    `mkdir -p src/one; seq 100 > src/one/a; seq 200 300 > b; seq 400 420 > c; cp c d; save one
    mkdir src/two; mv src/one/a src/two/a; echo more >> src/two/a; mv b src/b; mv d e; chmod +x e; git add -A; ${STATUS}
    git diff --cached; git diff --cached --stat --summary; git diff --cached --no-renames --name-status; git diff --cached -M100% --numstat
    git commit -m moved; echo 1 >> src/b; save edit; git log --follow --oneline --name-status src/b; git log --oneline --diff-filter=R`,
  ));

test.each([
  "",
  "git config core.autocrlf true",
  "git config core.autocrlf input",
  "echo '* text=auto' > .gitattributes",
  "echo '*.txt text eol=crlf' > .gitattributes",
])("line endings after `%s`", (setting) =>
  expectSameGit(
    String.raw`printf 'a\r\nb\r\n' > old.md; save old; ${setting}
      printf 'a\r\nb\r\n' > crlf.txt; printf 'a\nb\n' > lf.txt; printf 'a\r\nb\n' > mixed.md; printf 'a\r\n\0' > bin; save one; git show
      printf 'c\r\n' | tee -a crlf.txt >> old.md; git diff; git diff --check; git diff --stat -w; save two`,
  ),
);

test("an edit that keeps a file's size and comes at once is seen", () =>
  expectSameGit(`for i in {10..49}; do echo $i > f; git add f; echo x$((i % 10)) > f; git status -s; done
  echo 1 > a; echo 2 > b; touch -d 2020-01-01 a b; save one; git status -s; mv a b; git status -s`));

test("settings", () =>
  expectSameGit(String.raw`git config user.name 'A "B" # c'; git config User.Name; git config --add a.Sub.x 1; git config --add a.Sub.x 2
  git config a.Sub.x 3; git config --get-all a.Sub.x; git config --global core.pager cat; git config --list; git config none.such
  git config --unset user.name; git config --unset-all a.Sub.x; git config --get-regexp '^core'; git config bad; cat .git/config
  printf '[x] y = " a" b\\\n c ; note\n\tflag\n' >> .git/config; git config x.y; git config --bool x.flag; git -c x.y=z config x.y
  git config alias.st 'status -sb'; git st`));

test("hooks", () =>
  expectSameGit(String.raw`printf '#!/bin/sh\ntest ! -e bad && touch made && git add made\n' > .git/hooks/pre-commit
  printf '#!/bin/sh\necho more >> "$1"\n' > .git/hooks/commit-msg; chmod +x .git/hooks/{pre-commit,commit-msg}
  touch bad; save refused; git commit -nm forced; rm bad; save fine; git log --stat`));

test("files outside a repository", () =>
  expectSameGit(`cd ..; mkdir a b; seq 5 > a/f; seq 6 > b/f; echo only > b/g
  git diff --no-index a/f b/f; git diff --no-index a b; git diff --no-index --stat a b; git diff --no-index a/f a/f`));
