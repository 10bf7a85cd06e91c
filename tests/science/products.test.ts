import { afterAll, expect, test } from "vitest";
import generated from "../fixtures/numbers/products.py?raw";
import { realPackages } from "../support/package-index.js";
import { evaluate, openSandbox } from "../support/sandbox.js";

const sandbox = await openSandbox(realPackages(), afterAll);
const python = await sandbox.createContext({ name: "products" });
await evaluate(python, `${generated}\na = generator.normal(size=(70, 70))`);

test("products of any shape and layout are the sums of their terms, to the bit", async () => {
  expect(await evaluate(python, "wrong_products(500)")).toBe("[]");
});

test("a fork has the kernel", async () => {
  await using copy = await python.fork();
  expect(await evaluate(copy, "wrong_products(40)")).toBe("[]");
});

test.for([
  "np.matmul(b := a.copy(), b, out=b)",
  "np.dot(b := a.copy(), b, out=b)",
  "(b := a.copy()).__imatmul__(a)",
  "np.tensordot(a, a, 1)",
  "np.linalg.matrix_power(a, 2)",
  "np.matrix(a) * np.matrix(a)",
  "np.ma.dot(np.ma.array(a), a).data",
  "np.dot(a.tolist(), a)",
  "np.dot(a[None], a[None])[0, :, 0]",
])("%s is the square", async (code) => {
  expect(await evaluate(python, `differs(${code}, term_by_term(a, a))`)).toBe("False");
});

test("dot keeps numpy's types and errors", async () => {
  const types = `whole = np.ones((70, 70), int)
type(np.dot(a, np.matrix(a))).__name__, [np.dot(whole, it).dtype.name for it in (whole, a.astype("f"), a * 1j)]`;
  expect(await evaluate(python, types)).toBe("('matrix', ['int64', 'float64', 'complex128'])");
  expect((await python.run("np.dot(a, a[1:])")).error.message).toContain("not aligned");
  expect((await python.run("a.dot(a, out=a.T.copy('K'))")).error.message).toContain("output array is not acceptable");
});

test.for(["huge @ huge", "np.dot(huge, huge)"])("a stop ends %s, and keeps the variables", async (code) => {
  await evaluate(python, "huge = np.ones((4000, 4000))");
  const stopped = await python.run(code, { timeoutMs: 200 });
  expect(stopped).toMatchObject({ abortReason: "timeout" });
  const after = await python.run("del huge\ndiffers(a @ a, term_by_term(a, a))");
  expect(after.result).toBe("False");
  expect([stopped.recovery, after.recovery].filter(Boolean)).toEqual([]);
});
