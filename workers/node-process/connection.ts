import type { Child } from "../javascript/modules/parts.js";
import { volumes } from "../node/lent.js";
import type { BlockedCall } from "../system/calls.js";
import { SystemError } from "../system/errors.js";
import type { Link } from "../system/link.js";
import { type Flags, receive } from "../system/mailbox.js";
import type { BlockedReply, NodeLaunch } from "../system/node-children.js";
import { FileCopy } from "./file-copy.js";

/** A process's way to the system. It keeps the copy of the files in step. */
export class Connection {
  readonly link: Link;
  readonly launch: NodeLaunch;
  readonly #copy: FileCopy;
  #flags: Flags;
  /** Counts of the news that had files in them. */
  #heard = 0;
  #replaced = 0;

  constructor({ link, launch }: Child) {
    [this.link, this.launch, this.#flags] = [link, launch, launch.flags];
    this.#copy = new FileCopy(volumes, (edit) => link.tell("editFile", edit));
    this.#copy.update(launch.files.splice(0));
    link.followNews(({ files }) => {
      if (files.length > 0 && ++this.#heard > this.#replaced) this.#copy.update(files);
    });
  }

  /** Makes a call, and does nothing else until it is answered. */
  block<T>(call: BlockedCall): T {
    this.link.tell("answerBlocked", call, Math.max(this.#heard, this.#replaced));
    const [{ value, error, files, replaces }, flags] = receive<BlockedReply>(this.#flags);
    [this.#flags, this.#replaced] = [flags, replaces];
    this.#copy.update(files);
    if (error) throw new SystemError(error.code, error.message);
    return value as T;
  }
}
