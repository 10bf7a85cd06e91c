import { afterAll, expect, test } from "vitest";
import { openSandbox } from "../../support/sandbox.js";

const sandbox = await openSandbox({ maxWorkers: 2 }, afterAll);
const { sessions } = sandbox;
const files = sandbox.files();
const IMPORTS = "from sandtab import UI, Field, HTML, Markdown\n";

async function start(source, request = {}) {
  const filePath = request.filePath ?? `s-${crypto.randomUUID()}.py`;
  await files.write(filePath, IMPORTS + source);
  return sessions.start({ filePath, ...request });
}
const resume = (session, answers = {}) => sessions.resume(session.sessionId, answers);
const texts = ({ outputs }) => outputs.map((it) => it.text ?? it.data?.["text/plain"]);

test("a generator pauses at forms in a loop, and yields its report", async () => {
  let session = await start(
    `
def ask(number):
    answers = yield UI(f"Load {number}", [Field("kn", type="number", unit="kN", min=0, default=0), Field("note")])
    return answers["kn"]

def main(count, title="none"):
    yield f"<{title}>"
    yield HTML("<b>bold</b>")
    yield Markdown("# Head")
    print("once")
    total = 0
    for number in range(count):
        total += yield from ask(number)
    return {"total": total}`,
    { params: { count: 2, title: "Beam" } },
  );
  expect(session.ui).toEqual({
    title: "Load 0",
    fields: [
      { name: "kn", type: "number", label: "kn", unit: "kN", min: 0, default: 0 },
      { name: "note", type: "text", label: "note" },
    ],
  });
  session = await resume(await resume(session, { kn: 2 }), { kn: 3.5 });
  expect(session).toMatchObject({ status: "completed", result: { total: 5.5 }, uiSteps: 2 });
  expect(session.outputs).toMatchObject([
    { data: { "text/plain": "<Beam>" } },
    { data: { "text/html": "<b>bold</b>" } },
    { data: { "text/markdown": "# Head" } },
    { text: "once\n" },
  ]);
});

test("an async generator awaits, and runs the generators that it yields", async () => {
  const session = await start(`
import asyncio
def ask():
    return (yield UI("Name", [Field("name")]))["name"]
async def failing():
    yield "inner"
    raise KeyError
async def main():
    name = yield ask()
    await asyncio.sleep(0)
    try:
        yield failing()
    except KeyError:
        yield f"caught for {name}"`);
  const done = await resume(session, { name: "é" });
  expect(done.status).toBe("completed");
  expect(texts(done)).toEqual(["inner", "caught for é"]);
});

test("a plain or async function returns JSON, or says why it is not", async () => {
  const source = "import tiny\nasync def main(): return [tiny.ANSWER]\ndef odd(): return {'a': {1}}";
  expect(await start(source)).toMatchObject({ status: "completed", result: [42] });
  expect((await start(source, { funcName: "odd" })).error.message).toBe(
    "What the session's function returned is not JSON: it holds a value of type set",
  );
  expect((await start(source, { funcName: "none" })).error.message).toMatch(
    /has no function none\. It defines: main, odd\./,
  );
});

test("cancelling runs each finally, innermost first", async () => {
  const session = await start(`
import asyncio
def inner():
    try:
        yield UI("Wait", [])
    finally:
        yield "inner closed"
async def main():
    try:
        yield inner()
        print("never")
    finally:
        await asyncio.sleep(0)
        open("closed.txt", "w").write("yes")
        print("outer closed")`);
  const cancelled = await sessions.cancel(session.sessionId);
  expect(cancelled.status).toBe("cancelled");
  expect(texts(cancelled)).toEqual(["inner closed", "outer closed\n"]);
  expect(await files.readText("closed.txt")).toBe("yes");
});

test("what cannot be shown fails at its yield, with the report so far", async () => {
  const session = await start("def main():\n    yield 'so far'\n    yield UI('Bad', [Field('a', default=object())])");
  expect(session).toMatchObject({
    status: "error",
    error: { message: expect.stringContaining("The form 'Bad' is not JSON") },
  });
  expect(session.error.traceback).toContain("line 4, in main");
  expect(texts(session)[0]).toBe("so far");
});

test("a session keeps the code that it started with, through edits and sleep", async () => {
  await files.write("calc/near.py", "\ufeffVALUE = 'old'\r\n");
  await files.write("calc/relative.py", "VALUE = 'old'");
  await files.write("shared/__init__.py", "");
  await files.write("shared/gone.py", "def fail():\n    raise ValueError('old')");
  await files.write(
    "calc/main.py",
    `\ufeff${IMPORTS}import dataclasses
@dataclasses.dataclass
class Row:
    name: "str"
def main():
    yield UI("Wait", [])
    import near
    from . import relative
    yield near.VALUE + " " + relative.VALUE
    from shared.gone import fail
    fail()
if __name__ == "__main__":
    print("never")`.replaceAll("\n", "\r\n"),
  );
  const early = await sessions.start({ filePath: "calc/main.py" });
  await files.write("calc/near.py", "VALUE = 'new'");
  await files.write("calc/relative.py", "VALUE = 'new'");
  await files.remove("shared/gone.py");
  // With two workers at most, these put the first to sleep.
  const later = await sessions.start({ filePath: "calc/main.py" });
  await sessions.start({ filePath: "calc/main.py" });
  await files.write("calc/main.py", "");

  const first = await resume(early);
  expect(texts(first)[0]).toBe("old old");
  expect(first.error.traceback).toMatch(/line 12, in main\n +fail\(\).*raise ValueError\('old'\)/s);
  const second = await resume(later);
  expect(texts(second)[0]).toBe("new new");
  expect(second.error.name).toBe("ModuleNotFoundError");
});
