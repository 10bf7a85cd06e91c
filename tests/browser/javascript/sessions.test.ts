import { expect, test } from "vitest";
import { javascriptSandbox } from "./support.js";

const { sandbox } = await javascriptSandbox();
const { sessions } = sandbox;
const IMPORTS = 'import { Field, HTML, UI, files } from "sandtab";';

async function start(code, request = {}, others = {}) {
  const workspace = crypto.randomUUID();
  const files = sandbox.files(workspace);
  for (const [path, text] of Object.entries({ "main.js": IMPORTS + code, ...others })) await files.write(path, text);
  return { files, session: await sessions.start({ filePath: "main.js", workspace, ...request }) };
}

const shown = ({ outputs }) => outputs.map((it) => it.text ?? it.data["text/html"] ?? it.data["text/plain"]);

test.each(["function*", "async function*"])("a %s pauses at forms, in loops and nested generators", async (kind) => {
  const code = `
    ${kind} ask(n) { return (yield UI("Load " + n, [Field("load", { type: "number" }), Field("note")])).load }
    export ${kind} main({ title }) {
      yield title; yield HTML("<hr>"); yield { a: 1 }; yield;
      const first = yield* ask(1);
      console.log(first);
      return { total: first + (yield ask(2)) };
    }`;
  const { session } = await start(code, { params: { title: "<Beam>" } });
  expect(session.ui).toMatchObject({
    title: "Load 1",
    fields: [
      { name: "load", type: "number", label: "load" },
      { name: "note", type: "text", label: "note" },
    ],
  });
  expect((await sessions.resume(session.sessionId, { load: 2 })).ui.title).toBe("Load 2");
  const done = await sessions.resume(session.sessionId, { load: 3 });
  expect(done).toMatchObject({ status: "completed", result: { total: 5 } });
  expect(shown(done)).toEqual(["<Beam>", "<hr>", "{ a: 1 }", "2\n"]);
});

test("a plain function completes at once, and a missing one is an error", async () => {
  const code = "export const add = async ({ a }) => a + 1";
  expect((await start(code, { funcName: "add", params: { a: 1 } })).session).toMatchObject({ result: 2 });
  expect((await start(code)).session.error.message).toContain('function named "main"');
});

test("an error passes through the outer generator, with its place and the report so far", async () => {
  const { session } = await start(`
function* inner() { throw new Error("bad") }
export function* main() { try { yield inner() } finally { yield "tidied" } }`);
  expect(session.status).toBe("error");
  expect(session.error.traceback).toContain("at inner (main.js:2:27)");
  expect(shown(session)).toContain("tidied");
});

test("cancelling runs every finally, innermost first", async () => {
  const { session, files } = await start(`let order = "";
    function* inner() { try { yield UI("Wait", [Field("x")]) } finally { order += "inner " } }
    export async function* main() {
      try { yield inner(); order += "never " } finally { await files.write("order.txt", order + "outer") }
    }`);
  expect((await sessions.cancel(session.sessionId)).status).toBe("cancelled");
  expect(await files.readText("order.txt")).toBe("inner outer");
});

test("a session keeps the code that it started with, even for a later import", async () => {
  const code = 'export async function* main() { yield UI("Wait", [Field("x")]); return (await import("./v.js")).v }';
  const { session, files } = await start(code, {}, { "v.js": "export const v = 1" });
  await files.write("v.js", "export const v = 2");
  expect((await sessions.resume(session.sessionId, {})).result).toBe(1);
});
