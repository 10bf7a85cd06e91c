import { evaluate, openSandbox, quiet, time } from "./runners.js";

const WALK = "for n in range(10_000): t.forward(n % 300); t.left(91)";
const DRAWING = "import turtle\nt = turtle.Turtle(); t.speed(0)\n";

const WALKS = {
  /** It has no pen and no screen. */
  navigator: `import turtle\nt = turtle.TNavigator()\n${WALK}`,
  penUp: `${DRAWING}t.penup()\n${WALK}`,
  drawn: DRAWING + WALK,
  colouredPenUp: `${DRAWING}t.penup()\n${WALK}; t.pencolor(n % 7 / 7, 0, 1)`,
  coloured: `${DRAWING}${WALK}; t.pencolor(n % 7 / 7, 0, 1)`,
};

/** The median milliseconds from the start of each walk until all its segments are on the screen. */
export async function turtleWalks(times: number): Promise<Record<keyof typeof WALKS, number>> {
  const render: typeof import("sandtab/render") = await import(new URL("/lib/render.js", location.href).href);
  await using sandbox = await openSandbox();
  await using context = await sandbox.createContext({ name: "turtle" });
  await evaluate(context, "import turtle");
  const element = document.body.appendChild(document.createElement("div"));

  async function walk(code: string): Promise<void> {
    const area = new render.OutputArea(element, { context });
    area.set([]);
    const { outputs, success, stderr } = await context.run(code, { onOutput: (output) => area.push(output) });
    if (!success) throw new Error(stderr);
    const lines = JSON.stringify(outputs).split("<polyline").length - 1;
    while (element.querySelectorAll("polyline").length < lines) await new Promise(requestAnimationFrame);
  }

  const samples = Object.values(WALKS).map((): number[] => []);
  for (let round = 0; round < times; round++) {
    for (const [index, code] of Object.values(WALKS).entries()) {
      await quiet(300);
      samples[index]?.push(await time(() => walk(code)));
    }
  }
  element.remove();
  const medians = samples.map((it) => it.toSorted((a, b) => a - b)[times >> 1]);
  return Object.fromEntries(Object.keys(WALKS).map((name, index) => [name, medians[index]])) as never;
}
