import path from "node:path";
import assert from "assert";
import comparisons from "assert/build/internal/util/comparisons.js";
import stringDecoder from "string_decoder";
import querystring from "unenv/node/querystring";
import childProcess from "./child-process/index.js";
import { unavailable } from "./errors.js";
import fs from "./fs/index.js";
import { guest } from "./lent.js";
import { process } from "./lifetime.js";
import { absent } from "./modules/absent.js";
import asyncHooks from "./modules/async-hooks.js";
import buffer from "./modules/buffer.js";
import crypto from "./modules/crypto.js";
import events from "./modules/events.js";
import os from "./modules/os.js";
import readline from "./modules/readline.js";
import stream, { consumers } from "./modules/stream.js";
import timers from "./modules/timers.js";
import url from "./modules/url.js";
import util from "./modules/util.js";
import test from "./test/index.js";
import zlib from "./zlib/index.js";

const { ReadableStream, WritableStream, TransformStream, TextEncoderStream, TextDecoderStream } = globalThis;

/** Libraries that run anywhere read these as they load. */
const win32 = {
  sep: "\\",
  delimiter: ";",
  isAbsolute: (it: string) => /^([a-z]:)?[\\/]/i.test(it),
  ...unavailable(
    "path.win32",
    "basename dirname extname format join normalize parse relative resolve",
    "paths are POSIX",
  ),
};

/** Node's modules, by their names without "node:". require.ts adds "module". */
export const builtins = new Map<string, object>(
  Object.entries({
    ...absent,
    assert,
    "assert/strict": assert.strict,
    async_hooks: asyncHooks,
    buffer,
    child_process: childProcess,
    console: guest.console,
    constants: fs.constants,
    crypto,
    events,
    fs,
    "fs/promises": fs.promises,
    os,
    path: Object.assign(path, { win32, toNamespacedPath: (it: string) => it }),
    "path/win32": win32,
    "path/posix": path,
    perf_hooks: { performance, PerformanceObserver: globalThis.PerformanceObserver },
    process,
    querystring,
    readline,
    "readline/promises": readline.promises,
    stream,
    "stream/consumers": consumers,
    "stream/promises": stream.promises,
    "stream/web": { ReadableStream, WritableStream, TransformStream, TextEncoderStream, TextDecoderStream },
    string_decoder: stringDecoder,
    test,
    timers,
    "timers/promises": timers.promises,
    url,
    util: Object.assign(util, { isDeepStrictEqual: comparisons.isDeepStrictEqual }),
    "util/types": util.types,
    zlib,
  }),
);

export function isBuiltin(specifier: string): boolean {
  // The bare name is a package's.
  return specifier !== "test" && builtins.has(specifier.replace(/^node:/, ""));
}
