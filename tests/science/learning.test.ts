import { expect, inject, test } from "vitest";
import { imageUnder, teach } from "../support/learning.js";
import { evaluate, openSandbox } from "../support/sandbox.js";

const CHANCE = `
import inspect, numpy
from sklearn.ensemble._hist_gradient_boosting.grower import TreeGrower
default = inspect.signature(TreeGrower).parameters["rng"].default
print(numpy.random.rand(), default.random(), sympy.core.random.random(), sympy.Dummy().dummy_index)`;

const WORK = `
x = sympy.Symbol("x")
forest = sklearn.ensemble.RandomForestRegressor(3, bootstrap=False).fit([[0], [1]], [0, 2])
sympy.integrate(x * sympy.sin(x), x), forest.predict([[1]]).tolist()`;

test("libraries that draw chance as they are imported are learned, and no two contexts draw alike", {
  timeout: 400_000,
}, async () => {
  const sandbox = await openSandbox({ packagesUrl: inject("sciencePackagesUrl"), learn: true });
  const imports = "import sympy, sklearn.ensemble";
  await teach(sandbox, imports, 300_000);
  const draws = [];
  for (const name of ["first", "second"]) {
    const python = await sandbox.createContext({ name });
    draws.push(...(await python.run(imports + CHANCE)).stdout.split(" "));
    expect(await imageUnder(sandbox, python)).toEqual(["sympy", "sklearn.ensemble"]);
    expect(await evaluate(python, WORK)).toBe("(-x*cos(x) + sin(x), [2.0])");
    await python.stop();
  }
  expect(new Set(draws).size).toBe(8);
});
