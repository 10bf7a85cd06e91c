import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import fc from "fast-check";
import { functionsFromMcp } from "sandtab/agents";
import { expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { Offer } from "../../../src/functions/offer.js";
import { unicodePattern } from "../../../src/functions/patterns.js";

const call = { signal: new AbortController().signal, contextId: "ctx-1" };
const inputSchema = {
  type: "object",
  properties: {
    from: { enum: ["web", null], default: "web" },
    q: { type: "string", description: "What to look for." },
    filter: { $ref: "#/$defs/filter" },
    constructor: { type: "boolean" },
  },
  required: ["q"],
  additionalProperties: false,
  $defs: {
    filter: { type: "object", properties: { tags: { type: "array", items: { type: ["string", "integer"] } } } },
  },
};

test("schemas become signatures in both languages", () => {
  const outputSchema = { type: "array", items: { type: "number" } };
  const offer = new Offer({
    "web-search": { description: "Searches.", inputSchema, outputSchema, run() {} },
    web_search() {},
  });
  expect(offer.manual("python").split("\n").slice(1)).toEqual([
    'tools.web_search_(q: str, from_: Literal["web", None] = ..., filter: {"tags": NotRequired[list[str | int]]} = ..., constructor: bool = ...) -> list[float]',
    "  Searches.",
    "  q: What to look for.",
    '  from: (default "web")',
    "tools.web_search(**args) -> Any",
  ]);
  expect(offer.manual("javascript")).toContain(
    '(args: { from?: "web" | null, q: string, filter?: { tags?: (string | number)[] }, constructor?: boolean }): Promise<number[]>',
  );
  const tree = { type: "object", properties: { child: { $ref: "#" } } };
  expect(new Offer({ walk: { inputSchema: tree, run() {} } }).manual("python")).toContain("NotRequired[Any]");
});

test("an argument that does not fit is named, and the function is not called", async () => {
  const run = vi.fn(() => "found");
  const offer = new Offer({ search: { inputSchema, run }, parse: parseInt });
  const faults = [
    [null, /required property "q"/],
    [{ q: 1 }, /q: .*string/],
    [{ q: "", filter: { tags: [1.5] } }, /filter\.tags\.0: /],
    [{ q: "", typo: 1 }, /typo/],
  ];
  for (const [args, message] of faults) await expect(offer.call("search", args, call)).rejects.toThrow(message);
  expect(run).not.toHaveBeenCalled();
  expect(await offer.answer("search", '{"q": "x"}', call)).toBe('"found"');
  expect(run).toHaveBeenCalledWith({ q: "x" }, call);
  expect(await offer.call("parse", "12", call)).toBe(12);
  expect(() => new Offer({ f: { inputSchema: z.object({}), run } })).toThrow(/functions\.f\.inputSchema.*toJSONSchema/);
});

const takes = (schema, value) =>
  new Offer({ f: { inputSchema: { type: "object", ...schema }, run: () => true } })
    .call("f", value, call)
    .catch((error) => (error.code === "INVALID_PARAMS" ? false : Promise.reject(error)));

test.for([
  ["date", "2024-02-29", "2026-02-29"],
  ["time", "10:00:00+01:00", "25:00:00Z"],
  ["date-time", "2026-03-01T10:00:00.123456Z", "yesterday"],
  ["duration", "P1Y35DT1.5S", "P1DT"],
  ["email", "a.b+c@example.org", "a.example.org"],
  ["idn-email", "jörg@bücher.example", "jörg"],
  ["hostname", "localhost", "a_b.example"],
  ["idn-hostname", "例え.jp", "例 え.jp"],
  ["ipv4", "127.0.0.1", "127.0.0.256"],
  ["ipv6", "::1", "1:::2"],
  ["uri", "http://localhost:3000/a?b#c", "/a/b"],
  ["uri-reference", "../a%20b", "a b"],
  ["iri", "https://example.org/größe", "größe"],
  ["iri-reference", "größe#1", "grö ße"],
  ["url", "http://localhost:3000", `http://${"a".repeat(60)} b`],
  ["uuid", "5d1e7c3a-2b9f-4e68-a1c4-7f0d3b92e6a8", "5d1e7c3a"],
  ["json-pointer", "/a/0", "a"],
  ["regex", "^a\\-b$", "("],
])("the format %s takes %s, and refuses what does not fit", async ([format, good, bad]) => {
  const schema = { properties: { a: { items: { $ref: "#/$defs/a" } } }, $defs: { a: { type: "string", format } } };
  expect([await takes(schema, { a: [good] }), await takes(schema, { a: [bad] })]).toEqual([true, false]);
});

test("a URI may hold a large file", async () => {
  const schema = { properties: { a: { format: "uri" } } };
  expect(await takes(schema, { a: `data:image/png;base64,${"a+/%20".repeat(4e6)}` })).toBe(true);
  expect(await takes(schema, { a: `data:text/plain,${"a".repeat(3000)} b` })).toBe(false);
});

test("a time with no zone is refused with an example", async () => {
  const inputSchema = { type: "object", properties: { at: { format: "date-time" } } };
  const refused = new Offer({ f: { inputSchema, run: () => true } }).call("f", { at: "2026-03-01T10:00:00" }, call);
  await expect(refused).rejects.toThrow(/at: .*"date-time"\. Write it like "2026-03-01T10:00:00\+01:00"/);
});

test("an unknown format only describes, and a parameter may be named format or pattern", async () => {
  const text = (format) => ({ type: "string", format });
  const properties = { id: text("int64"), format: text("__proto__"), pattern: text("valueOf") };
  const args = { id: "x", format: "10:00", pattern: "(" };
  expect(await takes({ properties }, args)).toBe(true);
  expect(await takes({ properties }, { ...args, format: 10 })).toBe(false);
});

test.for([
  ["^\\d{3}\\-\\d{2}$", "123-45", "123_45"],
  ["^[\\w-.]+\\@[a-c\\-\\_]+$", "a-b.c@a-_", "a,b@a"],
  ["^[+-\\d]\\ \\p{L}{2}\\:$", "- é表:", ", é表:"],
  ["^{a}]\\\\-$", "{a}]\\-", "{a}]-"],
  ["\\A(?P<year>\\d{,4})\\Z", "2026", "20260"],
])("the pattern %s is read as its author meant it", async ([pattern, good, bad]) => {
  const asValue = { properties: { a: { $ref: "#/$defs/a" } }, $defs: { a: { pattern } } };
  const asKey = { patternProperties: { [pattern]: true }, additionalProperties: false };
  expect([await takes(asValue, { a: good }), await takes(asValue, { a: bad })]).toEqual([true, false]);
  expect([await takes(asKey, { [good]: 1 }), await takes(asKey, { [bad]: 1 })]).toEqual([true, false]);
});

test("a pattern of plain JavaScript matches the same texts in Unicode mode", () => {
  const pieces = fc.constantFrom(..."ab1-_ .*[]{}^$|", "\\-", "\\_", "\\ ", "\\w", "\\d", "\\\\", "\\]", "{2}");
  const texts = fc.array(fc.string({ unit: fc.constantFrom(..."ab1-_ .[]{}\\"), maxLength: 4 }), { minLength: 9 });
  const agrees = (pattern, samples) => {
    let plain: RegExp;
    try {
      plain = new RegExp(pattern);
    } catch {
      return;
    }
    const strict = new RegExp(unicodePattern(pattern) ?? "(", "u");
    expect(samples.map((it) => strict.test(it))).toEqual(samples.map((it) => plain.test(it)));
  };
  fc.assert(fc.property(fc.string({ unit: pieces }), texts, agrees), { numRuns: 20_000, seed: 1 });
});

test("a pattern that JavaScript cannot read is left to the function", async () => {
  expect(await takes({ properties: { a: { pattern: "^a++$" } } }, { a: "aa" })).toBe(true);
});

test("an MCP client's tools become functions that fail and abort as the tools do", async () => {
  const server = new McpServer({ name: "server", version: "1" });
  const text = (value) => ({ content: [{ type: "text", text: value }] });
  const numbers = z.object({ n: z.number() });
  server.registerTool("double", { description: "Doubles.", inputSchema: numbers, outputSchema: numbers }, ({ n }) => ({
    content: [],
    structuredContent: { n: 2 * n },
  }));
  server.registerTool("greet", {}, () => text("hello"));
  server.registerTool("fail", {}, () => ({ ...text("no luck"), isError: true }));
  server.registerTool("hang", {}, () => new Promise(() => {}));
  const client = new Client({ name: "client", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());

  const offer = new Offer(await functionsFromMcp(client));
  expect(offer.manual("python")).toContain('tools.double(n: float) -> {"n": float}\n  Doubles.');
  expect(await offer.call("double", { n: 2 }, call)).toEqual({ n: 4 });
  expect(await offer.call("greet", null, call)).toBe("hello");
  await expect(offer.call("fail", {}, call)).rejects.toThrow("no luck");
  await expect(offer.call("hang", {}, { signal: AbortSignal.timeout(50) })).rejects.toThrow(/abort/i);
});
