// The sections of the benchmark that time matrix products and CSV files.

import { type Bench, compare, compareHeading } from "./harness.js";

const MATRICES = `import numpy as np
a = np.random.default_rng(0).random((800, 800))
singles = a.astype(np.float32)`;
const PRODUCTS = ["a @ a", "np.dot(a, a)", "a.T @ a", "singles @ singles", "singles.dot(singles)"];

const TABLE = `import csv, pandas as pd
rows = [(i, f"item {i % 997}", i * 0.37, i % 13) for i in range(200_000)]
frame = pd.DataFrame(rows, columns=["id", "name", "price", "count"])`;
const CSV_WORKS = {
  "a 200,000-row CSV written and read by pandas": `frame.to_csv("rows.csv", index=False)
len(pd.read_csv("rows.csv"))`,
  "the same by the csv module": `with open("rows.csv", "w", newline="") as file: csv.writer(file).writerows(rows)
with open("rows.csv", newline="") as file: total = sum(float(row[2]) for row in csv.reader(file))`,
};

export async function products({ profile }: Bench): Promise<void> {
  if (!process.env.SANDTAB_PACKAGES) return console.log("\nSet SANDTAB_PACKAGES to measure matrix products too.");
  compareHeading();
  const works = PRODUCTS.map((code) => `product = ${code}`);
  for (const [index, { sandtab, stock }] of (await profile.run("sameWork", ["numpy"], MATRICES, works)).entries())
    compare(`\`${PRODUCTS[index]}\`, 800 by 800`, sandtab, stock, 0.25);
}

export async function csv({ profile }: Bench): Promise<void> {
  if (!process.env.SANDTAB_PACKAGES) return console.log("\nSet SANDTAB_PACKAGES to measure CSV files too.");
  compareHeading();
  const results = await profile.run("sameWork", ["pandas"], TABLE, Object.values(CSV_WORKS));
  for (const [index, { sandtab, stock }] of results.entries())
    compare(Object.keys(CSV_WORKS)[index] as string, sandtab, stock, 1.1);
}
