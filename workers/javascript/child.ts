// What a JavaScript worker does when it is a child process. It lends its engine to the part "node-process".

import type { Answers, GuestRequest } from "../../src/protocol/kernel.js";
import { Channel } from "../shared/channel.js";
import { HostLink } from "../shared/host-link.js";
import { setNetwork } from "../shared/network.js";
import { Outputs } from "../shared/outputs.js";
import { prepareRealm } from "../shared/realm.js";
import { StopFlag } from "../shared/stop-flag.js";
import { Link } from "../system/link.js";
import type { NodeLaunch } from "../system/node-children.js";
import { createConsole } from "./console.js";
import { createEnvironment } from "./environment.js";
import { describeError } from "./inspect.js";
import { LooseEnds } from "./loose-ends.js";
import { compileCommonJs, compileModule } from "./modules/compile.js";
import { compileVmScript } from "./modules/vm-script.js";
import { parsing } from "./scripts.js";

export async function serveChild(): Promise<void> {
  prepareRealm();
  const link = new Link();
  const launch = await link.receiveLaunch<NodeLaunch>();
  setNetwork(launch.network);

  // It has no channel to the page. Its requests go through the context.
  const channel = new Channel(new MessageChannel().port1);
  const output = new Outputs(channel);
  const stop = new StopFlag((time) => output.flushIfDue(time));
  const request = async <R extends GuestRequest>(asked: R) => {
    const isOwnPart = asked.kind === "part" && asked.name === "node-process";
    return (isOwnPart ? launch.part : await link.ask("request", asked)) as Answers[R["kind"]];
  };
  const host = Object.assign(new HostLink(channel, output, stop), { request });
  const { parts, scripts, supervisor, engineHooks } = createEnvironment({ output, stop, host });
  const main = await parts.load("node-process");
  await supervisor.run(() => {
    supervisor.owner.looseEnds = new LooseEnds(Infinity, true);
    return main({
      ...engineHooks,
      link,
      launch,
      parsing,
      describeError,
      createConsole,
      locate: (frame) => scripts.locate(frame),
      compileVmScript: (...args) => compileVmScript(scripts, ...args),
      compileCommonJs: (...args) => compileCommonJs(scripts, ...args),
      compileModule: (...args) => compileModule(scripts, ...args),
    });
  });
}
