import { expect, test } from "vitest";
import { contextHandle } from "../../../src/api/context-handle.js";
import { ServedContext } from "../../../src/embed/served-context.js";
import { Grants } from "../../../src/functions/grants.js";
import { remoteContext } from "../../../src/remote/remote-context.js";
import { unpack } from "../../../src/remote/stand-ins.js";

const record = { id: "ctx-1", workspace: "w", language: "python", network: [], memoryLimitMb: 1 };
const guard = async (work) => work();

/** A handle whose guest calls the function that the code names. A run that calls "hang" is interrupted. */
function local(shared, own) {
  async function send(_, { task }, { ask }) {
    const answer = ask({ kind: "call", name: task.code, argsJson: '{"n": 2}' });
    const success = task.code !== "hang";
    if (!success) await new Promise((resolve) => setTimeout(resolve));
    const names = JSON.parse(task.catalog).map(({ name }) => name);
    return { result: { success, result: success && (await answer), names, outputs: [] } };
  }
  const core = { router: { send }, directory: {}, settings: { maxNetwork: [] } };
  return contextHandle({ core, guard, grants: new Grants(shared) }, own, async () => ({ record }));
}

/** The same, behind the page's and the embed's halves of a remote handle. */
function remote(shared, own) {
  let served: ServedContext;
  async function call({ to, args }, exchange) {
    const [first, second] = unpack(structuredClone(args));
    if (to === "run") return served.run(first, second, exchange);
    if (to === "context") return record;
    served = await ServedContext.from(first, ({ functions }) => local(undefined, functions));
    return record.id;
  }
  const parts = { connection: { call }, guard, grants: new Grants(shared), settings: {} };
  return remoteContext(parts, { to: "createContext" }, [], { functions: own });
}

test.for([local, remote])(
  "a handle offers the sandbox's functions and its own, and aborts calls (%#)",
  async (open) => {
    const calls = [];
    const double = { inputSchema: { type: "object", required: ["n"] }, run: ({ n }) => 2 * n };
    const hang = { run: (_, call) => new Promise(() => calls.push(call)) };
    const strict = { ...double, inputSchema: { required: ["m"] } };
    const context = await open({ double, hang, who: () => "sandbox" }, { who: () => "context", strict });
    expect(context.profile.manual).toContain("tools.double(");
    expect(await context.run("double")).toMatchObject({ result: "4", names: ["double", "hang", "who", "strict"] });
    expect((await context.run("who")).result).toBe('"context"');
    await expect(context.run("strict")).rejects.toThrow('required property "m"');
    await context.run("hang");
    expect(calls.map(({ signal, contextId }) => [signal.aborted, contextId])).toEqual([[true, "ctx-1"]]);
  },
);
