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

/** The median milliseconds from the start of each walk until all its segments are on the screen, and its long tasks. */
export async function turtleWalks(times: number) {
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
  const longTasks: string[] = [];
  for (let round = 0; round < times; round++) {
    for (const [index, [name, code]] of Object.entries(WALKS).entries()) {
      const observer = new PerformanceObserver((list) => {
        for (const { duration } of list.getEntries()) longTasks.push(`${duration} ms in ${name}, round ${round + 1}`);
      });
      observer.observe({ type: "longtask" });
      samples[index]?.push(await time(() => walk(code)));
      await quiet(300);
      observer.disconnect();
    }
  }
  element.remove();
  const medians = samples.map((it) => it.toSorted((a, b) => a - b)[times >> 1]);
  const byName = Object.fromEntries(Object.keys(WALKS).map((name, index) => [name, medians[index]]));
  return { ...(byName as Record<keyof typeof WALKS, number>), longTasks };
}
