// Modules that cannot work in a browser. They load, since many packages import one that they may never call.

import { METHODS, STATUS_CODES } from "unenv/node/internal/http/constants";
import { unavailable } from "../errors.js";

const NO_SOCKETS = "a browser has no sockets. Use fetch(), with an origin that is in the context's `network`";
const NO_PROCESSES = "a JavaScript context cannot start copies of itself. child_process runs shell commands and Python";
const NO_ENGINE = "a browser does not open its engine to a page";

const WEB = "request get createServer Server Agent ClientRequest IncomingMessage ServerResponse";

const isIPv4 = (text: string) => /^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(?!$)|$)){4}$/.test(text);
const isIPv6 = (text: string) =>
  /^[\da-f:.]+(%[\w.:-]+)?$/i.test(text) && URL.canParse(`http://[${`${text}`.replace(/%.*/, "")}]`);
const isIP = (text: string) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0);

const TABLE: [name: string, functions: string, why: string, values?: object][] = [
  ["http", WEB, NO_SOCKETS, { METHODS, STATUS_CODES }],
  ["https", WEB, NO_SOCKETS],
  ["http2", "connect createServer createSecureServer", NO_SOCKETS, { constants: {} }],
  ["net", "connect createConnection createServer Server Socket", NO_SOCKETS, { isIP, isIPv4, isIPv6 }],
  ["tls", "connect createServer createSecureContext Server TLSSocket", NO_SOCKETS],
  ["dgram", "createSocket Socket", NO_SOCKETS],
  ["dns", "lookup resolve resolve4 resolve6 reverse", NO_SOCKETS],
  ["dns/promises", "lookup resolve resolve4 resolve6 reverse", NO_SOCKETS],
  ["cluster", "fork", NO_PROCESSES, { isPrimary: true, isMaster: true, isWorker: false }],
  ["worker_threads", "Worker", NO_PROCESSES, { isMainThread: true, parentPort: null, workerData: null, threadId: 0 }],
  ["vm", "Script createContext runInContext runInNewContext runInThisContext compileFunction", NO_ENGINE],
  ["v8", "serialize deserialize getHeapStatistics setFlagsFromString", NO_ENGINE],
  ["inspector", "open Session", NO_ENGINE],
  ["domain", "create createDomain", "it is deprecated. Use AsyncLocalStorage"],
  ["repl", "start", "the context is one already"],
  ["tty", "ReadStream WriteStream", "a context has no terminal", { isatty: () => false }],
];

export const absent = Object.fromEntries(
  TABLE.map(([name, functions, why, values]) => [name, { ...unavailable(name, functions, why), ...values }]),
);
