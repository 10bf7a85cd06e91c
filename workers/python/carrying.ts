// The worker's part in carrying variables across an upgrade. guest/_sandtab/carrying has the rest.

import type { CarryCall, OldState, PackReply, PackRequest } from "../../src/protocol/carrying.js";
import { messageOf } from "../../src/protocol/errors.js";
import type { TaskOutcome } from "../../src/protocol/kernel.js";
import type { Wheel } from "../../src/protocol/packages.js";
import { Channel } from "../shared/channel.js";
import { Contents } from "../shared/contents.js";
import { HostLink } from "../shared/host-link.js";
import { Outputs } from "../shared/outputs.js";
import { StopFlag } from "../shared/stop-flag.js";
import { WORKSPACE } from "./files/workspace.js";
import { Interpreter } from "./interpreter.js";
import { FILE, FOLDER } from "./pyodide/file-system.js";

const PARCEL = "/.sandtab-parcel";

/** The one entry point that another release's page calls, and so one that needs nothing else of the protocol. */
export function servePacking(): void {
  let python: Interpreter;

  async function pack(call: PackRequest["pack"]): Promise<unknown> {
    if (call.do === "take") return run(python, call);
    if (call.do === "begin") {
      python = await bootUnheard(call);
      return run(python, { do: "begin", packs: true, path: PARCEL });
    }
    const { pyodide, savedFiles } = python;
    await run(python, { ...call, surroundings: { folder: savedFiles?.cwd, links: savedFiles?.links } });
    return pyodide.files.contentsOf(pyodide.files.make(PARCEL, FILE)).toBlob();
  }

  const serve = (port: MessagePort) =>
    port.addEventListener("message", async ({ data }) => {
      if (!data?.pack) return;
      const reply: PackReply = await pack(data.pack).then(
        (value) => ({ value }),
        (error) => ({ failure: messageOf(error) }),
      );
      port.postMessage(reply);
    });
  addEventListener("message", ({ ports: [port] }) => port && serve(port), { once: true });
}

/** Gives the steps for `begin`, and an `OpenReport` for `end`. */
export function unpack(python: Interpreter, call: CarryCall<{ parcel: Blob }>): Promise<unknown> {
  if (call.do !== "begin") return run(python, call);
  const { files } = python.pyodide;
  files.fill(files.make(PARCEL, FILE), new Contents(call.parcel));
  return run(python, { do: "begin", packs: false, path: PARCEL });
}

/** What the state's own code prints, or asks of the page, goes nowhere. */
async function bootUnheard(state: OldState): Promise<Interpreter> {
  const channel = new Channel(new MessageChannel().port1);
  const [output, stop] = [new Outputs(channel), new StopFlag(() => {})];
  const host = Object.assign(new HostLink(channel, output, stop), {
    request: () => Promise.reject(new Error("This worker only hands its variables over")),
  });
  const python = await Interpreter.boot({ ...state, wheels: state.wheels as Wheel[] }, { output, stop, host });
  python.pyodide.files.make(WORKSPACE, FOLDER);
  // The threads and tasks that the checkpoint holds are ended, as at any wake.
  python.call("open_context", JSON.stringify({ files: [], objects: false, open: [] }));
  return python;
}

async function run(python: Interpreter, job: object): Promise<unknown> {
  const { value, error } = await python.run<TaskOutcome & { value: unknown }>({ kind: "carry", runId: 0, job });
  if (error) throw new Error(`${error.name}: ${error.message}`);
  return value;
}
