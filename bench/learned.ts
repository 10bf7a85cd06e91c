// The section of the benchmark that times imports which the site has seen before, with no `preload`.

import { type Bench, compare, compareHeading, Profile, ROUNDS } from "./harness.js";
import type { Work } from "./page/learned.js";

const DESCRIBE = "import pandas as pd\nstr(pd.DataFrame({'a': range(1000)}).describe())";
const CHART = `import io, matplotlib.pyplot as plt
plt.switch_backend("agg")
plt.plot([1, 4, 9])
plt.savefig(io.BytesIO())`;
const FIT =
  "from sklearn.linear_model import LinearRegression\nfloat(LinearRegression().fit([[0], [1]], [0, 2]).coef_[0])";
const INTEGRAL = "import sympy\nx = sympy.Symbol('x')\nstr(sympy.integrate(x * sympy.sin(x), x))";
const OTHERS = "import jinja2, rich.table, mailbox, unittest";
const CHILD = `import subprocess\nsubprocess.run(["python", "-c", "${OTHERS}"], check=True)`;

interface Measured extends Work {
  /** A label and a target for each cell that is reported. */
  rows: ([string, number] | undefined)[];
  /** Stock's work, where that differs. */
  stock?: Work;
}

const works: Record<string, Measured> = {
  pandas: {
    cells: [DESCRIBE, CHART],
    packages: [["pandas"], ["matplotlib"]],
    rows: [
      ["a new context to pandas and `describe()`", 0.25],
      ["its first matplotlib chart after that", 0.4],
    ],
  },
  sklearn: { cells: [FIT], packages: [["scikit-learn"]], rows: [["a new context to a scikit-learn fit", 0.25]] },
  sympy: { cells: [INTEGRAL], packages: [["sympy"]], rows: [["a new context to a sympy integral", 0.25]] },
  others: {
    // The seed keeps the context from moving to an image, so these rows are of bytecode alone.
    cells: ["import random\nrandom.seed(1)", OTHERS, CHILD],
    packages: [],
    stock: { cells: ["1", OTHERS], packages: [[], ["jinja2", "rich"]] },
    rows: [
      undefined,
      ["jinja2, rich, mailbox and unittest, in a context that has state", 0.6],
      ["the same in a child process, with its start", 0.6],
    ],
  },
};

/** `SANDTAB_BENCH_WORKS` picks among the works by name. */
export async function learned({ origin }: Bench): Promise<void> {
  if (!process.env.SANDTAB_PACKAGES) return console.log("\nSet SANDTAB_PACKAGES to measure learned imports too.");
  const chosen = process.env.SANDTAB_BENCH_WORKS?.split(",");
  // What it learns would change other sections' figures.
  const profile = await Profile.launch(origin);
  try {
    compareHeading();
    for (const [name, work] of Object.entries(works)) if (chosen?.includes(name) ?? true) await measure(profile, work);
  } finally {
    await profile.browser.close();
  }
}

async function measure(profile: Profile, { rows, stock, ...work }: Measured): Promise<void> {
  const best = { sandtab: [] as number[], stock: [] as number[] };
  await profile.run("teach", work);
  for (let round = 0; round < ROUNDS; round++) {
    for (const side of ["sandtab", "stock"] as const) {
      await profile.revisit();
      const times = await profile.run("cellTimes", side, side === "stock" ? (stock ?? work) : work);
      best[side] = times.map((ms, index) => Math.min(ms, best[side][index] ?? Infinity));
    }
  }
  // Stock has no child processes, so its last time stands for that row too.
  const stockTime = (index: number) => (best.stock[index] ?? best.stock.at(-1)) as number;
  for (const [index, row] of rows.entries())
    if (row) compare(row[0], best.sandtab[index] as number, stockTime(index), row[1]);
}
