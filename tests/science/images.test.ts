import { expect, inject, test } from "vitest";
import { evaluate, openSandbox } from "../support/sandbox.js";

const packagesUrl = inject("sciencePackagesUrl");

/** A fork starts from its parent's checkpoint, in a new worker. */
async function restored(context) {
  const copy = await context.fork();
  await context.stop();
  return copy;
}

test("compiled extensions work after a restore, and more can load on top", { timeout: 300_000 }, async () => {
  const sandbox = await openSandbox({ packagesUrl });
  let python = await sandbox.createContext({ name: "science" });
  await evaluate(
    python,
    "import numpy as np, pandas as pd\ndf = pd.DataFrame({'k': list('aba'), 'v': [1, 2, 3]})\nrng = np.random.default_rng(1)",
  );

  python = await restored(python);
  expect(await evaluate(python, "df.groupby('k').v.sum().to_dict()")).toBe("{'a': 4, 'b': 2}");
  expect(await evaluate(python, "rng.random() == np.random.default_rng(1).random()")).toBe("True");
  await evaluate(
    python,
    `
import io, scipy.linalg
from matplotlib.figure import Figure
figure = Figure()
figure.subplots().plot(df.v)
def png():
    figure.savefig(buffer := io.BytesIO())
    return buffer.getvalue()
before = png()`,
  );

  python = await restored(python);
  const result = await python.run("png() == before, float(scipy.linalg.det(np.eye(3) * 2))");
  expect(result, result.stderr).toMatchObject({ result: "(True, 8.0)" });
  expect(result.recovery).toBeUndefined();
});

test("contexts from a preloaded image have pandas ready, and random numbers of their own", async () => {
  const sandbox = await openSandbox({ packagesUrl, preload: { packages: ["pandas"] } });
  const draws = new Set();
  for (const name of ["maker", "first", "second"]) {
    const python = await sandbox.createContext({ name });
    expect(await evaluate(python, "import sys\n'pandas' in sys.modules")).toBe("True");
    draws.add(await evaluate(python, "import numpy\nnumpy.random.rand()"));
    await python.stop();
  }
  expect(draws.size).toBe(3);
});
