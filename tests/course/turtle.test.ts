import { OutputArea } from "sandtab/render";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { userEvent } from "vitest/browser";
import { evaluate, sharedSandbox } from "../support/sandbox.js";
import { addCell, messageFor, slot } from "./cells.js";

const { sandbox, context } = await sharedSandbox();
const python = await sandbox.createContext({ name: "turtle" });
afterAll(() => python.stop());
const canSuspend = "Suspending" in WebAssembly;

const svgOf = ({ outputs }) => outputs.findLast(({ data }) => data?.["image/svg+xml"]).data["image/svg+xml"];

async function draw(code, start = "from turtle import *\nspeed(0)\nhideturtle()\n") {
  const result = await python.run(start + code);
  expect(result.stderr).toBe("");
  return result;
}

/** The colours that an ordinary viewer shows at these positions of the turtle's. */
async function coloursAt(result, ...points) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svgOf(result))}` });
  await image.decode();
  const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
  pen.drawImage(image, 0, 0);
  const at = ([x, y]) => pen.getImageData(image.width / 2 + x, image.height / 2 - y, 1, 1).data.slice(0, 3);
  return points.map((point) => [...at(point)].map((it) => it.toString(16).padStart(2, "0")).join(""));
}

/** Shows a run as a page would, late output included. */
function show(code, options, target = python) {
  const element = document.body.appendChild(document.createElement("div"));
  const area = new OutputArea(element, { context: target });
  const unsubscribe = sandbox.on("output", ({ output }) => area.push(output));
  onTestFinished(() => [unsubscribe(), element.remove()]);
  return { element, ended: target.run(code, { ...options, onOutput: (output) => area.push(output) }) };
}

describe("a drawing is SVG that any viewer shows", () => {
  test("pens, fills, circles, dots and stamps", async () => {
    const result = await draw(`
bgcolor("light sky blue"); pensize(9); color("red", (0, 1, 0))
with fill():
    for _ in range(4): forward(100); left(90)
teleport(-100, 0); color("DarkOrchid4"); begin_fill(); circle(40); end_fill()
teleport(-100, -100); dot(30, "gray50")
teleport(100, -100); colormode(255); color(1, 2, 3); shape("square"); stamp()
teleport(200, -100); clearstamp(stamp())
forward(50); undo()`);
    expect(result.outputs).toHaveLength(1);
    expect(
      await coloursAt(result, [50, 0], [50, 50], [-100, 40], [-100, -100], [100, -100], [200, -100], [230, -100]),
    ).toEqual(["ff0000", "00ff00", "68228b", "7f7f7f", "010203", "87cefa", "87cefa"]);
  });

  test("several turtles, of any class, each with a drawing of its own to clear", async () => {
    const result = await draw(`
class Fat(Turtle):
    def __init__(self):
        super().__init__("turtle"); self.speed(0); self.width(9)
a = Fat(); b = a.clone(); b.color("blue"); b.left(90)
a.forward(100); b.forward(100); a.clear()`);
    expect(await coloursAt(result, [50, 0], [0, 50], [100, 0])).toEqual(["ffffff", "0000ff", "000000"]);
  });

  test("text stays text, and world coordinates and pictures are followed", async () => {
    const picture = new OffscreenCanvas(20, 20);
    Object.assign(picture.getContext("2d"), { fillStyle: "#123456" }).fillRect(0, 0, 20, 20);
    await python.files.write("block.png", await picture.convertToBlob());
    const result = await draw(`
setup(420, 420); setworldcoordinates(0, 0, 10, 10); speed(0); hideturtle()
write('<b> & "q"\\0\\nnext', font=('"/><x', 12, "bold"))
teleport(7.5, 7.5); addshape("block.png"); shape("block.png"); stamp()`);
    const parsed = new DOMParser().parseFromString(svgOf(result), "image/svg+xml");
    expect([...parsed.querySelectorAll("text")].map((it) => it.textContent)).toEqual(['<b> & "q"', "next"]);
    expect(await coloursAt(result, [100, 100], [0, 0])).toEqual(["123456", "ffffff"]);
  });

  test("a cell goes on with the drawing, unless it imports turtle or follows done()", async () => {
    await draw("width(9); forward(100)");
    expect(await coloursAt(await draw("left(90); forward(100); done()", ""), [50, 0], [100, 50])).toEqual([
      "000000",
      "000000",
    ]);
    expect((await draw("pos()", "")).result).toBe("(0.00,0.00)");
    await draw("forward(5)", "");
    expect((await draw("pos()")).result).toBe("(0.00,0.00)");
    expect((await draw("x = 1", "")).outputs).toEqual([]);
  });

  test("it outlives clearing the screen, and a copy of the context", async () => {
    expect(await coloursAt(await draw("dot(20); import time; time.sleep(0); print('\\033[2J')"), [0, 0])).toEqual([
      "000000",
    ]);
    await using copy = await python.fork();
    expect(await coloursAt(await copy.run("teleport(50); dot(20)"), [0, 0], [50, 0])).toEqual(["000000", "000000"]);
  });
});

test("mistakes are named, in the pupil's own line", async () => {
  for (const [code, message] of [
    ['color("blu")', "TurtleGraphicsError: bad color string: blu"],
    ['goto("1", "2")', "A position must be two numbers"],
    ["getcanvas().postscript()", "is an SVG drawing here"],
    ["t = Turtle(); bye(); t.forward(1)", "Terminator"],
    ["import tkinter", "turtle"],
  ]) {
    const { error } = await python.run(`from turtle import *\n${code}`);
    expect(error.traceback).toContain(message);
    expect(error.traceback).not.toContain("_sandtab");
  }
  expect(await evaluate(python, "import importlib.util\nimportlib.util.find_spec('tkinter') is None")).toBe("True");
});

test("numinput and textinput ask as input does", async () => {
  const code = "from turtle import *\nnuminput('', 'Age?', 7, minval=1), textinput('', 'Name?'), textinput('', '')";
  expect(await evaluate(python, code, { stdin: ["x", "0", "", "Ada"] })).toBe("(7.0, 'Ada', None)");
});

test("it draws as the code runs, and a stop keeps the drawing and the turtle", async () => {
  const stop = new AbortController();
  const { element, ended } = show("import turtle\nt = turtle.Turtle()\nwhile True: t.forward(20); t.left(10)", {
    signal: stop.signal,
  });
  const corners = () => Math.max(0, ...[...element.querySelectorAll("polyline")].map((it) => it.points.length));
  await expect.poll(corners).toBeGreaterThan(3);
  const picture = element.querySelector("svg");
  await expect.poll(corners).toBeGreaterThan(8);
  stop.abort();
  expect(await ended).toMatchObject({ abortReason: "interrupt", outputs: [{ output_type: "display_data" }, {}] });
  expect(element.querySelector("svg")).toBe(picture);
  expect(await evaluate(python, "t.distance(0, 0) > 50")).toBe("True");
});

test.skipIf(!canSuspend)("a game in a loop of its own takes the keyboard, and has buttons for a phone", async () => {
  const { element, ended } = show(`import time, turtle
window = turtle.Screen(); window.tracer(0); head = turtle.Turtle("square"); seen = []
window.listen()
window.onkeypress(lambda: seen.append("up"), "Up")
window.onkey(lambda: seen.append("space"), "space")
while len(seen) < 3:
    window.update(); head.forward(1); time.sleep(0.02)
window.bye()
seen`);
  await expect.poll(() => document.activeElement.role).toBe("application");
  await userEvent.keyboard("{ArrowUp}x ");
  await userEvent.click(element.querySelector("button"));
  expect((await ended).result).toBe("['up', 'space', 'up']");
  await expect.poll(() => element.querySelector("button")).toBeNull();
});

test.skipIf(!canSuspend)("done() lasts while timers and clicks can still happen", async () => {
  const { element, ended } = show(`from turtle import *
seen = []; speed(0); teleport(100, 50); shape("circle")
def tick(): seen.append("tick"); len(seen) < 3 and ontimer(tick, 10)
ontimer(tick); ontimer(lambda: 1 / 0, 5); done()
onclick(lambda x, y: seen.append((round(x, -1), round(y, -1))))
exitonclick()
seen`);
  await expect.poll(() => element.querySelector(".sandtab-clickable polygon")).not.toBeNull();
  const { x, y, width, height } = element.querySelector("polygon").getBoundingClientRect();
  const paper = element.querySelector("svg");
  const { left, top } = paper.getBoundingClientRect();
  await userEvent.click(paper, { position: { x: x + width / 2 - left, y: y + height / 2 - top } });
  expect(await ended).toMatchObject({
    result: "['tick', 'tick', 'tick', (100.0, 50.0)]",
    stderr: expect.stringContaining("ZeroDivisionError"),
  });
});

test("with no done(), timers and keys go on after the cell, until the drawing is stopped", async () => {
  const target = await context();
  const code = `from turtle import *
speed(0)
def tick(): forward(1); ontimer(tick, 20)
tick(); onkey(lambda: write("pressed"), "a"); listen()`;
  const { element, ended } = show(code, {}, target);
  expect((await ended).success).toBe(true);
  await expect.poll(() => element.querySelector("polyline")?.points.length).toBeGreaterThan(5);
  await userEvent.keyboard("a");
  await expect.poll(() => element.querySelector("text")?.textContent).toBe("pressed");
  await userEvent.click([...element.querySelectorAll("button")].at(-1));
  await expect.poll(async () => (await target.info()).hasWork).toBeUndefined();
  expect(await evaluate(target, "import asyncio\nlen(asyncio.all_tasks())")).toBe("0");
});

test("a drawing from a file makes nothing but shapes", async () => {
  const svg = `<svg viewBox="0 0 9 9">
<script>alert(1)</script>
<rect width="9" height="9" onclick="alert(1)" style="position:fixed" fill="url(/leak)" id="x"/>
<image href="/leak"/>
</svg>`;
  const element = document.createElement("div");
  const data = { "image/svg+xml": svg, "application/vnd.sandtab.turtle+json": {} };
  new OutputArea(element).set([{ output_type: "display_data", data, metadata: {} }]);
  await expect
    .poll(() => element.querySelector("g")?.innerHTML)
    .toBe('<rect width="9" height="9"></rect><defs><image></image></defs>');
});

test("an exercise is judged without waiting for the turtle, or for keys", async () => {
  const cell = addCell("", slot("check", "assert round(t.xcor()) == 9000"), 'timeout="5"');
  const code =
    "import turtle\nt = turtle.Turtle()\nt.speed(1)\nt.forward(9000)\nturtle.onkey(print, 'a')\nturtle.done()";
  for (const _ of [1, 2]) expect(await messageFor(cell, code)).toBe("Correct.");
});
