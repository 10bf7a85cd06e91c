// The libraries of this bundle get their `process` from here, so this file imports none of them.

import { nextTick } from "../ticks.js";

const toText = (value: unknown) => `${value}`;
const env = new Proxy<Record<string, string>>(
  { HOME: "/workspace" },
  { set: (values, name, value) => Reflect.set(values, name, toText(value)) },
);

function hrtime([seconds, nanoseconds] = [0, 0]): [number, number] {
  const elapsed = hrtime.bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
  return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
}
hrtime.bigint = () => BigInt(Math.round(performance.now() * 1e6));

/** lifetime.ts adds what needs streams and events. */
export const process = {
  title: "node",
  version: "v22.0.0",
  versions: { node: "22.0.0" },
  platform: "linux",
  arch: "wasm32",
  pid: 1,
  argv: ["node", "/workspace/cell"],
  execArgv: [],
  execPath: "node",
  exitCode: undefined as number | string | undefined,
  env,
  hrtime,
  nextTick,
  uptime: () => performance.now() / 1000,
  umask: () => 0o22,
};

export default process;
// `require("process")` inside the bundle reads this.
export { process as "module.exports" };
