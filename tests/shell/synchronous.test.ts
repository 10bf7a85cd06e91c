// Commands as `execSync` runs them: built without `async`, on a promise and a loop that the caller drives.

import { expect, test } from "vitest";
import { bundleProgram } from "../../scripts/vite/programs.js";
import { FileMirror } from "../../workers/javascript/files.js";
import { Volumes } from "../../workers/javascript/volumes.js";
import { hostFiles } from "../../workers/javascript-system/host-files.js";
import { Synchronous } from "../../workers/javascript-system/synchronous.js";
import { FAMILIES } from "../../workers/programs/catalog.js";
import { NULL_HANDLE } from "../../workers/system/calls.js";
import { OperatingSystem } from "../../workers/system/operating-system.js";
import { newHandle, printerTo } from "../../workers/system/streams.js";
import { theirs } from "./compare.js";

const [workspace, outside] = [new FileMirror(), new FileMirror()];
for (const folder of ["tmp", "workspace"]) outside.makeFolder(folder);
const system = new OperatingSystem({
  host: { request: async ({ name }) => new Blob([(await bundleProgram(name)).source]), databases: { release() {} } },
  output: { parentRunId: 0 },
  files: hostFiles(new Volumes(workspace, outside)),
});
const synchronous = new Synchronous(system, (script, promise) =>
  new Function(`return ${script}`)()(Object.create(globalThis, { Promise: { value: promise } })),
);
await synchronous.prepare("jq sqlite3");

function run(script, cwd) {
  const printed = { stdout: "", stderr: "" };
  const output = { write: (name, text) => (printed[name] += text) };
  const stdio = [NULL_HANDLE, newHandle(), newHandle()];
  system.direct.lend(stdio[1], printerTo(output, "stdout", 0));
  system.direct.lend(stdio[2], printerTo(output, "stderr", 0));
  const child = synchronous.start({ argv: ["bash", "-c", script], cwd, env: { TZ: "UTC" }, stdio });
  for (const handle of stdio) system.direct.tell("close", handle);
  const status = child.wait({ heed() {}, isQuiet: () => !system.table.pipes.isOpen(stdio[1]) });
  return { status, ...printed };
}

const SCRIPTS = {
  shell: `f() { local a=($@); echo "\${a[1]}"; }; trap 'echo end' EXIT; f x y; cat <(echo p) - <<< q; echo r > >(cat); wait
    sleep 0.01 & wait -n; sleep 0.2 | { read -t 0.01 || echo late; }; [ . -ef . ] && echo $(printf %03d 7)`,
  filters: `seq 50000 > n; yes | head -n 2; sort -rn n | cut -c1 | uniq -c | tail -n 1; tac n | tee t | wc; split -l 30000 n
    paste xaa xab | tr 1 2 | nl | rev | fold -w 9 | head -n 2; sort n > s; comm -12 s s | join - s | wc -l`,
  files: `mkdir -p a/b; touch a/b/c; cp -r a d; mv d e; chmod 600 e/b/c; stat -c %a e/b/c; ls -R
    find e -type f -exec basename {} ';'; rm -r a e; ls`,
  processes: `seq 4 | xargs -P 2 -n 2 echo | sort; timeout 0.02 sleep 9; echo $?; env -i A=1 env; sleep 9 & kill $!; wait $!; echo $?`,
  encodings: `for p in base64 cksum md5sum sha1sum sha256sum sha512sum 'od -c' 'iconv -t UTF-8 -f LATIN1'; do echo abc | $p; done`,
  numbers: "expr 6 + 1; numfmt --to=iec 2048; echo 4096 | numfmt --to=si",
  small: "seq 9 | dd bs=1 count=4 status=none | hexdump -C; nice factor 12; echo a | gzip | zgrep a",
  git: "git init -q; echo a > a; git status --short",
  date: "date -d '2024-02-28 +1 day' +%F",
  compare: "seq 3 > a; seq 2 4 > b; cmp -s a b; diff -u a b | patch a; diff a b; echo $?",
  archives: `seq 50000 > n; gzip -c n | zcat | tail -n 1; tar czf t.tgz n; rm n; tar xzvf t.tgz; wc -l < n`,
  grep: "seq 99 > n; grep -rc 7 .; grep -A1 -E '^9{2}|^50' n",
  sed: "seq 3 > n; sed -i -E 's/(2)/<\\1>/; 1w first' n; sed '$r first' n",
  awk: `seq 3 | awk '{ s += $1; print | "sort -r" } END { close("sort -r"); "echo a" | getline a; system("echo b"); print s a }'`,
  jq: `echo '{"a":[1,2]}' > f; jq -c '.a | map(. + 1)' f - < f`,
};

test.for(Object.entries(SCRIPTS))("%s gives what the machine's programs give", async ([family, script]) => {
  workspace.makeFolder(family);
  const { status, stdout } = await theirs(script);
  expect(run(script, `/workspace/${family}`)).toMatchObject({ status, stdout });
  expect(system.table.entries).toEqual([]);
});

test("the other programs run too, or say why they cannot", () => {
  expect([...Object.keys(SCRIPTS), "sqlite", "network", "npm", "pdf"].sort()).toEqual(Object.keys(FAMILIES).sort());
  const script = `sqlite3 :memory: 'select 6 * 7'; bc <<< '2 ^ 70'; echo a > a; zip -q z a; unzip -p z.zip; xxd -p a; rg a a`;
  expect(run(script, "/tmp")).toEqual({ status: 0, stdout: "42\n1180591620717411303424\na\n610a\na\n", stderr: "" });
  for (const refused of ["curl", "npm test", "node -v", "python -V", "sqlite3 db 'create table t(a)'"])
    expect(run(refused, "/tmp").stderr, refused).toContain("Use exec or spawn");
});

test("a command does not start in a folder that is missing", () => {
  expect(() => run("true", "/workspace/gone")).toThrow("No such file");
});

test("output that ends in the middle of a character shows that it does", () => {
  expect(run("printf 'caf\\351'", "/tmp").stdout).toBe("caf\ufffd");
});
