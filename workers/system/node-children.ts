import type { HostLink } from "../shared/host-link.js";
import { getNetwork, type Network } from "../shared/network.js";
import { carryOut } from "./blocked-calls.js";
import type { BlockedCall, Command, FileState, News, Notice, System, SystemCalls } from "./calls.js";
import { ChildWorker } from "./child-worker.js";
import { describeFailure } from "./errors.js";
import type { FileCopies, StaleFiles } from "./file-copies.js";
import { type Flags, Mailbox } from "./mailbox.js";
import type { Entry, ProcessTable } from "./process-table.js";
import { defaultAction } from "./signals.js";

/** What a Node process has a copy of. */
export const NODE_FOLDERS = ["/workspace", "/tmp"];
/** For how many children it knows the pid without asking, as `spawn` must. */
const RESERVED_PIDS = 256;

/** The first message to a Node process. */
export interface NodeLaunch {
  pid: number;
  parentPid: number;
  command: Command;
  /** Only for naming the cause of a failure. The frame enforces it. */
  network: Network;
  files: FileState[];
  childPids: number[];
  flags: Flags;
  /** The script of the part "node-process". */
  part: Blob;
}

/** What the mailbox brings. It repeats the first `replaces` news, some of which may still be on their way. */
export interface BlockedReply {
  value?: unknown;
  error?: { code: string; message: string };
  files: FileState[];
  replaces: number;
}

interface Needs {
  table: ProcessTable;
  copies: FileCopies;
  host: Pick<HostLink, "request">;
  callsOf(pid: number, notify: (notice: Notice) => void): SystemCalls;
  systemOf(pid: number): System;
}

interface Child {
  trapped: number[];
  mailbox?: Mailbox;
  stale?: StaleFiles;
  /** The paths in each of the news that it was sent. */
  sent: string[][];
}

/** The processes that are each a JavaScript worker, acting as `node`. */
export class NodeChildren {
  readonly #children = new Map<number, Child>();
  readonly #spareMailboxes: Mailbox[] = [];
  #scripts: { url: string; part: Blob } | undefined;

  constructor(private readonly needs: Needs) {}

  get count(): number {
    return this.#children.size;
  }

  has(pid: number): boolean {
    return this.#children.has(pid);
  }

  async start(entry: Entry, command: Command): Promise<void> {
    const { table, copies, callsOf } = this.needs;
    const { pid, parentPid } = entry;
    const child: Child = { trapped: [], sent: [] };
    let worker: ChildWorker | undefined;
    this.#children.set(pid, child);
    entry.onEnd = () => {
      worker?.terminate();
      copies.remove(pid);
      this.#children.delete(pid);
      child.mailbox?.clear();
      if (child.mailbox) this.#spareMailboxes.push(child.mailbox);
    };
    entry.onSignal = (signal) => {
      if (child.trapped.includes(signal)) worker?.notify({ pid, signal });
      else if (defaultAction(signal) === "end" && !command.ignoredSignals?.includes(signal)) table.end(pid, -signal);
    };

    const { url, part } = this.#scripts ?? (await this.#download());
    if (!table.find(pid)) return;
    const stale = copies.add(pid, NODE_FOLDERS);
    const mailbox = this.#spareMailboxes.pop() ?? new Mailbox();
    Object.assign(child, { stale, mailbox });
    function news(): News {
      const files = stale.take();
      if (files.length > 0) child.sent.push(files.map(({ path }) => path));
      return { files, memory: [] };
    }
    const calls = callsOf(pid, (notice) => worker?.notify(notice));
    const childPids = Array.from({ length: RESERVED_PIDS }, () => table.newPid());
    const [network, files, { flags }] = [getNetwork(), stale.take(), mailbox];
    const first: NodeLaunch = { pid, parentPid, command, network, files, childPids, flags, part };
    worker = new ChildWorker(url, { calls, afterCalls: () => table.waits.retryAll(), news }, first);
    await worker.running;
  }

  trap(pid: number, signals: number[]): void {
    (this.#children.get(pid) as Child).trapped = signals;
  }

  async answerBlocked(pid: number, call: BlockedCall, newsHeard: number): Promise<void> {
    const outcome = await carryOut(this.needs.systemOf(pid), call).then(
      (value) => ({ value }),
      (error) => ({ error: describeFailure(error) }),
    );
    const { stale, sent, mailbox } = this.#children.get(pid) ?? {};
    if (!stale || !sent) return;
    for (const path of sent.slice(newsHeard).flat()) stale.mark(path);
    mailbox?.send({ ...outcome, files: stale.take(), replaces: sent.length } satisfies BlockedReply);
  }

  async #download() {
    const { host } = this.needs;
    const [worker, part] = await Promise.all([
      host.request({ kind: "program", name: "node" }),
      host.request({ kind: "part", name: "node-process" }),
    ]);
    this.#scripts ??= { url: URL.createObjectURL(new Blob([worker], { type: "text/javascript" })), part };
    return this.#scripts;
  }
}
