// Many small files, as a repository or a scraped site has them.

import { openSandbox, quiet, type Side, sandtabRunner, stockRunner, time } from "./runners.js";

const writeAndRead = (count: number) => `
import os
os.mkdir("many")
for n in range(${count}):
    with open(f"many/{n}.txt", "w") as file:
        file.write(f"line {n}\\n" * 40)
sum(len(open(f"many/{name}").read()) for name in os.listdir("many"))`;

const READ = 'sum(len(open(f"many/{name}").read()) for name in os.listdir("many"))';
const REMOVE = 'import shutil; shutil.rmtree("many")';

/** The best times to write and read the files, to read them in a later run, and to remove them. */
export async function smallFiles(side: Side, count: number, rounds: number): Promise<number[]> {
  await using sandbox = await openSandbox();
  const runner = side === "stock" ? stockRunner() : await sandtabRunner(sandbox);
  await runner.run("import shutil");
  await quiet();
  const steps = [writeAndRead(count), READ, REMOVE];
  const best = steps.map(() => Infinity);
  for (let round = 0; round < rounds; round++) {
    for (const [index, code] of steps.entries())
      best[index] = Math.min(best[index] as number, await time(() => runner.run(code)));
  }
  await runner.stop();
  return best;
}
