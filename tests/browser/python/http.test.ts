import { expect, inject, test } from "vitest";
import { evaluate, sharedSandbox } from "../../support/sandbox.js";

const origin = inject("outsideOrigin");
const elsewhere = new URL(inject("packagesUrl")).origin;
const { context } = await sharedSandbox({ network: [origin] });

test("urllib and http.client work on an allowed origin, and a refusal names its cause", async () => {
  const python = await context();
  await evaluate(python, `from urllib.request import Request, urlopen\nbase = "${origin}/http/"`);
  expect(await evaluate(python, "urlopen(base + 'moved').read().decode()")).toBe("'city,mm\\nÅs,785\\n'");
  const post = "urlopen(Request(base + 'echo', iter([b'a=', b'1']), {'X-Token': 't'}, method='PUT')).read()";
  expect(await evaluate(python, post)).toBe(`b'["PUT","t","a=1"]'`);
  const twice = `import http.client
connection = http.client.HTTPConnection("${new URL(origin).host}")
def status(path):
    connection.request("GET", path)
    return connection.getresponse().status
status("/http/echo"), status("/http/absent")`;
  expect(await evaluate(python, twice)).toBe("(200, 404)");

  const failures = {
    "base + 'absent'": /^HTTPError: HTTP Error 404/,
    "base + 'silent', timeout=0.2": /^URLError: .*timed out/,
    "base + 'closed'": /^URLError: .*its server refuses by CORS/,
    [`"${elsewhere}/x"`]: /^URLError: .*policy refuses it/,
    [`"${elsewhere.replace("http", "https")}/x"`]: /^URLError: .*policy refuses it/,
  };
  for (const [call, message] of Object.entries(failures)) {
    const { error } = await python.run(`urlopen(${call})`);
    expect(`${error.name}: ${error.message}`).toMatch(message);
  }
  const wheel = await python.run(`%pip install ${inject("packagesUrl")}loose-1.0-py3-none-any.whl`);
  expect(wheel.error.message).toMatch(/policy refuses it/);
});

test("so does a refusal in JavaScript", async () => {
  const javascript = await context("javascript");
  const failureOf = async (url) => (await javascript.run(`await fetch("${url}")`)).error;
  expect(await failureOf(`${origin}/http/closed`)).toMatchObject({
    name: "TypeError",
    message: expect.stringMatching(/refuses by CORS/),
  });
  expect((await failureOf(elsewhere)).message).toMatch(/policy refuses it/);
});
