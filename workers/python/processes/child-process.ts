// What a Python worker does when it is a child process: it boots from an image, runs to its end, and exits.

import { messageOf } from "../../../src/protocol/errors.js";
import type { Answers, GuestRequest } from "../../../src/protocol/kernel.js";
import type { MimeBundle } from "../../../src/protocol/outputs.js";
import type { Wheel } from "../../../src/protocol/packages.js";
import { Channel } from "../../shared/channel.js";
import { HostLink } from "../../shared/host-link.js";
import { setNetwork } from "../../shared/network.js";
import { Outputs } from "../../shared/outputs.js";
import { prepareRealm } from "../../shared/realm.js";
import { StopFlag } from "../../shared/stop-flag.js";
import type { Fork, Handle } from "../../system/calls.js";
import { Link } from "../../system/link.js";
import type { PythonLaunch } from "../../system/python-children.js";
import { signals } from "../../system/signals.js";
import { mountWheels } from "../files/wheels.js";
import { Workspace } from "../files/workspace.js";
import { rejoinWorkspace, restoreFiles, type SavedFiles } from "../image/files.js";
import { Interpreter } from "../interpreter.js";
import { listOpenFiles } from "../pyodide/descriptors.js";
import { watchEdits } from "../pyodide/file-edits.js";
import { Descriptors } from "./descriptors.js";
import { updateCopy } from "./file-copies.js";
import { guestCalls } from "./guest-calls.js";
import { SharedMemory } from "./shared-memory.js";

/** A Python context gives its compiled code and its files outside the workspace, and any other its pinned wheels. */
export interface ChildLaunch extends PythonLaunch {
  code?: WebAssembly.Module;
  outside?: { saved: SavedFiles; attachments: Blob };
  pinned?: Wheel[];
}

export async function serveChild(): Promise<void> {
  prepareRealm();
  const link = new Link();
  const launch = await link.receiveLaunch<ChildLaunch>();
  const { start } = launch;
  setNetwork(launch.network);
  const inherited: Fork["descriptors"] = "fork" in start ? start.fork.descriptors : [...start.command.stdio.entries()];
  const print = (fd: number, text: string) =>
    link.tell("write", inherited[fd]?.[1] as Handle, new TextEncoder().encode(`${text}\n`));
  const crash = (error: unknown) => {
    // `os._exit` ends the interpreter with an error that has its status.
    const { status } = Object(error);
    if (typeof status === "number") return link.tell("exit", status & 0xff);
    print(2, `Fatal Python error: ${messageOf(error)}`);
    link.tell("exit", -signals.ABRT);
  };

  // A child has no channel to the page. Its requests go through the context, and rich output becomes its text.
  const channel = new Channel(new MessageChannel().port1);
  const output = Object.assign(new Outputs(channel), {
    display: ({ data }: MimeBundle) => print(1, String(data["text/plain"] ?? "")),
  });
  const stop = new StopFlag((time) => link.flushIfDue(time));
  const host = Object.assign(new HostLink(channel, output, stop), {
    request: <R extends GuestRequest>(request: R) => link.ask("request", request) as Promise<Answers[R["kind"]]>,
    fatal: crash,
    send() {
      throw new Error("send: a child process cannot send messages to the page");
    },
  });

  try {
    const checkpoint = "fork" in start ? start.fork.image : undefined;
    const loading = Interpreter.load(launch.core, launch.code);
    const python = await Interpreter.boot({ ...launch, checkpoint }, { output, stop, host }, loading);
    await run(python, link, launch, inherited);
  } catch (error) {
    crash(error);
  }
}

async function run(python: Interpreter, link: Link, launch: ChildLaunch, inherited: Fork["descriptors"]) {
  const { pyodide, savedFiles } = python;
  const { files, heap } = pyodide;
  const { start, pid, parentPid, base, outside, pinned = [] } = launch;
  heap.limit = launch.memoryLimit;
  pyodide.stringHashes.takeKey();

  if (outside) {
    const attachments = new Uint8Array(await outside.attachments.arrayBuffer());
    restoreFiles(files, { ...outside.saved, open: listOpenFiles(files), unlinked: {} }, attachments, launch.wheels);
  }
  mountWheels(files, pinned);
  // It holds this copy of the workspace to the same limits as the context's.
  new Workspace(files);
  updateCopy(files, launch.files);
  if (savedFiles) rejoinWorkspace(files, savedFiles);
  watchEdits(files, (edit) =>
    link.tell("editFile", edit.type === "write" ? { ...edit, bytes: edit.bytes.slice() } : edit),
  );

  pyodide.sqlite.claims = {
    claim: (path) => link.ask("claimDatabase", path),
    release: (path) => link.tell("releaseDatabase", path),
  };
  if ("fork" in start) pyodide.sqlite.enable(files);

  const descriptors = new Descriptors(files, link);
  for (const [handle, entries] of Map.groupBy(inherited, ([, handle]) => handle)) {
    const fds = entries.map(([fd]) => fd);
    descriptors.open(handle, fds);
  }

  const memory = new SharedMemory(heap, "fork" in start ? start.fork.shared : []);
  link.prelude = () => {
    const patches = memory.takeChanges();
    return patches.length > 0 ? [{ name: "patchMemory", args: [patches] }] : [];
  };
  link.followNews((news) => {
    updateCopy(files, news.files);
    memory.apply(news.memory);
  });
  const call = guestCalls({ python, system: link, descriptors, base });
  python.onSystemCall = (name, argsJson) => {
    if (name === "exit") python.lessons.report();
    return call(name, argsJson);
  };
  await python.lessons.ready;

  const task = "fork" in start ? { body: start.fork.body } : { command: start.command };
  const { main } = pyodide.import<"main">("_sandtab.processes.child");
  const json = JSON.stringify({ pid, parentPid, ...task });
  await (pyodide.canSuspend ? main.callPromising(json) : main(json));
}
