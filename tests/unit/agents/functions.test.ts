import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { functionsFromMcp } from "sandtab/agents";
import { expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { Offer } from "../../../src/functions/offer.js";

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
