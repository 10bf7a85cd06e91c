import { evaluate, openSandbox, quiet, stockRunner, time } from "./runners.js";

const SETUP = `import multiprocessing, subprocess, sys
def work(count):
    total = 0
    for n in range(count):
        total += n * n % 7
    return total
jobs = [4_000_000] * 8`;

/** Each time includes starting and ending the children. */
const WORK = {
  serial: "list(map(work, jobs))",
  pool: "with multiprocessing.Pool(2) as pool: pool.map(work, jobs)",
  fork: "child = multiprocessing.Process(target=int)\nchild.start()\nchild.join()\nassert child.exitcode == 0",
  python: "subprocess.run([sys.executable, '-c', 'pass'], check=True)",
  shell: "subprocess.run('true', shell=True, check=True)",
};

/** The best time of each kind of work, and of stock Pyodide's boot. */
export async function processTimes(rounds: number): Promise<Record<keyof typeof WORK | "stock", number>> {
  await using sandbox = await openSandbox({ persist: false });
  const context = await sandbox.createContext({ name: "processes" });
  await evaluate(context, SETUP);
  const best = { serial: Infinity, pool: Infinity, fork: Infinity, python: Infinity, shell: Infinity, stock: Infinity };
  for (let round = 0; round < rounds; round++) {
    for (const name of Object.keys(WORK) as (keyof typeof WORK)[]) {
      await quiet(1000);
      best[name] = Math.min(best[name], await time(() => evaluate(context, WORK[name])));
    }
    const stock = stockRunner();
    best.stock = Math.min(best.stock, await time(() => stock.run("1")));
    stock.stop();
  }
  return best;
}
