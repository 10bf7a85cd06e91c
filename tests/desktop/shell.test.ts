import { expect, inject, test } from "vitest";
import { evaluate, sharedSandbox } from "../support/sandbox.js";

const outside = inject("outsideOrigin");
const hits = async (token) => Number(await (await fetch(`${outside}/hits/${token}`)).text());
const { context } = await sharedSandbox({ maxNetwork: [outside] });

test("scripts work on the context's files", async () => {
  const python = await context();
  const scripts = [
    [
      "folder = 'data/raw'\n!mkdir -p {folder} && touch {folder}/b.csv {folder}/a.csv\nx = !ls {folder}\nprint(x)",
      "['a.csv', 'b.csv']\n",
    ],
    [
      "!printf 'E b\\nI a\\nE b\\nE é\\n' > app.log; grep E app.log | sort | uniq | sed s/E/é/ >> out; cat out",
      "é b\né é\n",
    ],
    ['%%bash\nname=report\nfor n in 1 2; do\n  echo "$name-$n $(wc -l < app.log)"\ndone', "report-1 4\nreport-2 4\n"],
    ["%%sh --out kept -s one\nf() { echo $1; }\nf $1 | tr a-z A-Z", ""],
    ["print(kept, end='')\n!false\nprint(_exit_code)", "ONE\n1\n"],
    [
      "!cp -r data copy && mv copy moved && rm -r data && find . -name '*.csv'",
      "./moved/raw/a.csv\n./moved/raw/b.csv\n",
    ],
    ["!gzip -k out && zcat out.gz | head -1; ls /nowhere 2>&1 >/dev/null | wc -l", "é b\n1\n"],
    [
      "!zip -qr m.zip moved && unzip -q m.zip -d u && tar czf t.tgz u && tar -tf t.tgz | tail -1",
      "u/moved/raw/b.csv\n",
    ],
    [
      "!echo é | A=1 python -c \"import os; print(input() + os.environ['A'])\" | rev; python -V | cut -c1-8",
      "1é\nPython 3\n",
    ],
    [
      "!f=$(mktemp) && d=$(mktemp -d) && stat -c %a $f $d && ln -s out link && realpath link",
      "600\n700\n/workspace/out\n",
    ],
    [
      "import os\nsaid = !nproc; uname; uname -a\nu = os.uname()\nprint(said == [str(os.cpu_count()), u[0], f'{u[0]} {u[1]} {u[4]}'])",
      "True\n",
    ],
    [
      "import shutil, subprocess\nprint(subprocess.getoutput(shutil.which('python3') + ' -V')[:8], shutil.which('ffmpeg'))",
      "Python 3 None\n",
    ],
    ["%%capture c\n!echo hidden", ""],
    ["import os\nprint(c.stdout, os.system('exit 3') >> 8)", "hidden\n 3\n"],
  ];
  for (const [code, stdout] of scripts) {
    expect.soft(await python.run(code), code).toMatchObject({ success: true, stdout, stderr: "" });
  }
  expect((await python.run("!yes | head -1")).stderr).toContain("an endless one cannot feed the next");
  expect(await python.files.readText("out")).toBe("é b\né é\n");
  expect((await python.run("%%bash\necho bad >&2\nexit 4")).error).toMatchObject({ name: "CalledProcessError" });
});

test("output comes while a script runs, and a stop ends it and keeps the variables", async () => {
  const python = await context();
  for (const command of ["echo started; while :; do :; done", "python -c $'print(\"started\")\\nwhile True: pass'"]) {
    const onOutput = ({ text }) => text === "started\n" && python.interrupt();
    expect(await python.run(`x = 5\n!${command}`, { onOutput })).toMatchObject({ abortReason: "interrupt" });
    expect(await evaluate(python, "from _sandtab.processes import system\nx, system.call('childCount')")).toBe(
      "(5, 0)",
    );
  }
});

test.for([
  ["curl", (url) => `!curl -sS ${url}`],
  ["wget", (url) => `!wget -qO- ${url}`],
  ["a Python child", (url) => `!python -c "import js, pyodide.ffi as f; f.run_sync(js.fetch('${url}'))"`],
  [
    "a fork",
    (url) => `import js, multiprocessing as mp, pyodide.ffi as f
p = mp.Process(target=lambda: f.run_sync(js.fetch('${url}')))
p.start(); p.join()`,
  ],
])("%s reaches an allowed origin, and no other", async ([, code]) => {
  const [closed, open] = await Promise.all([context(), context("python", { network: [outside] })]);
  const [refused, allowed] = [crypto.randomUUID(), crypto.randomUUID()];
  expect((await closed.run(code(`${outside}/hit/${refused}`))).stderr).toContain("`network`");
  expect(await open.run(code(`${outside}/hit/${allowed}`))).toMatchObject({ success: true, stderr: "" });
  expect([await hits(refused), await hits(allowed)]).toEqual([0, 1]);
});
