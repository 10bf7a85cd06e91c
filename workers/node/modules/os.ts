import { errno, priority, signals } from "unenv/node/internal/os/constants";
import { unavailable } from "../errors.js";
import process from "./process.js";

const cores = globalThis.navigator.hardwareConcurrency;

export default {
  EOL: "\n",
  devNull: "/dev/null",
  constants: { errno, priority, signals },
  arch: () => process.arch,
  machine: () => process.arch,
  platform: () => process.platform,
  type: () => "Linux",
  release: () => "0.0.0",
  version: () => "Sandtab",
  endianness: () => "LE",
  hostname: () => "sandtab",
  homedir: () => "/workspace",
  tmpdir: () => "/tmp",
  uptime: process.uptime,
  availableParallelism: () => cores,
  cpus: () => Array.from({ length: cores }, () => ({ model: "unknown", speed: 0, times: {} })),
  networkInterfaces: () => ({}),
  userInfo: () => ({ username: "guest", uid: 1000, gid: 1000, shell: null, homedir: "/workspace" }),
  ...unavailable("os", "totalmem freemem loadavg", "a browser does not tell a page about its machine"),
};
