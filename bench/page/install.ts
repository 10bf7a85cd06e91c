import { evaluate, openSandbox, quiet, type Side, stockRunner, time } from "./runners.js";

const STACK = ["numpy", "pandas", "matplotlib"];
const VERSION = "import importlib.metadata\nimportlib.metadata.version('seaborn')";

/** The time to install seaborn over the scientific stack, with nothing of the index stored. */
export async function installSeaborn(side: Side, indexUrl: string): Promise<number> {
  if (side === "stock") {
    const stock = stockRunner("python", [...STACK, "micropip"]);
    await stock.run("import micropip");
    await quiet();
    // micropip adds a slash of its own.
    const ms = await time(() => stock.run(`await micropip.install("seaborn", index_urls="${indexUrl.slice(0, -1)}")`));
    await stock.run(VERSION);
    stock.stop();
    return ms;
  }
  await using sandbox = await openSandbox({ persist: false, indexes: { pypi: indexUrl } });
  const context = await sandbox.createContext({ name: "first", packages: STACK });
  await quiet();
  const ms = await time(() => evaluate(context, "%pip install seaborn"));
  await evaluate(context, VERSION);
  return ms;
}

/** The time that the same install takes in a second context, and the requests that the index gets for it. */
export async function installSeabornAgain(indexUrl: string): Promise<{ ms: number; requests: number }> {
  const count = async () => (await (await fetch(new URL("../log", indexUrl))).json()).length;
  await using sandbox = await openSandbox({ persist: false, indexes: { pypi: indexUrl } });
  await sandbox.createContext({ name: "first", packages: [...STACK, "seaborn"] });
  const second = await sandbox.createContext({ name: "second", packages: STACK });
  await quiet();
  const before = await count();
  const ms = await time(() => evaluate(second, "%pip install seaborn"));
  await evaluate(second, VERSION);
  return { ms, requests: (await count()) - before };
}
