import { evaluate, openSandbox, quiet, repeat, time } from "./runners.js";

/** Only a script inside the sealed frame can press the slider's key and see the text, so an anywidget beside them does. */
const DRIVER = `
export default { render({ model }) { model.on("msg:custom", async (moves) => {
  const [handle, output] = [".noUi-handle", ".widget-output"].map((selector) => document.querySelector(selector));
  const times = [];
  for (let value = 1; value <= moves; value++) {
    await new Promise((resolve) => setTimeout(resolve, 30 + Math.random() * 17));
    const start = performance.now();
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => output.textContent.trim() === "value " + value && resolve(observer.disconnect()));
      observer.observe(output, { subtree: true, childList: true, characterData: true });
      handle.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
    });
    const inDocument = performance.now() - start;
    await new Promise(requestAnimationFrame);
    times.push([inDocument, performance.now() - start]);
  }
  model.send(times);
}); model.send("ready"); } };`;

const CELL = `
import anywidget, ipywidgets, sandtab
class Driver(anywidget.AnyWidget):
    _esm = ${JSON.stringify(DRIVER)}
driver = Driver()
driver.on_msg(lambda _, content, buffers: sandtab.send("driver", content))
ipywidgets.VBox([ipywidgets.interactive(lambda x=0: print("value", x), x=(0, 1000)), driver])`;

const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1] as number;

/** Medians: of a plain run, and from a slider's move to its callback's text being in the document, and being painted. */
export async function slider(moves: number): Promise<Record<"run" | "inDocument" | "onScreen", number>> {
  const render: typeof import("sandtab/render") = await import(new URL("/lib/render.js", location.href).href);
  await using sandbox = await openSandbox({ indexes: { pypi: "/pypi/simple/" } });
  await using context = await sandbox.createContext({ name: "slider", packages: ["anywidget"] });
  const heard = () => new Promise((resolve) => context.on("driver", resolve));
  const { outputs, success, stderr } = await context.run(CELL);
  if (!success) throw new Error(stderr);
  const [ready, element] = [heard(), document.body.appendChild(document.createElement("div"))];
  new render.OutputArea(element, { context, scripts: "always" }).set(outputs);
  await ready;
  await quiet();

  // With the same pauses as between moves, so that both pay for waking an idle process.
  const runs: number[] = [];
  await repeat(moves, async () => runs.push(await quiet(38).then(() => time(() => evaluate(context, "1 + 1")))));
  const finished = heard();
  await evaluate(context, `driver.send(${moves})`);
  const times = (await finished) as [number, number][];
  element.remove();
  return {
    run: median(runs),
    inDocument: median(times.map(([it]) => it)),
    onScreen: median(times.map(([, it]) => it)),
  };
}
