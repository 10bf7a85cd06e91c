import type { Program } from "../../system/process.js";
import { dd, hexdump } from "./bytes.js";
import { install, sync, unlink } from "./files.js";
import { envsubst, factor } from "./text.js";
import { nice, shasum, stdbuf, zgrep } from "./wrappers.js";

export const programs: Record<string, Program> = {
  dd,
  envsubst,
  factor,
  hexdump,
  install,
  nice,
  shasum,
  stdbuf,
  sync,
  unlink,
  zgrep,
};
