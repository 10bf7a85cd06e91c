// Loads a parcel into a worker of this build. The page never looks inside it.

import * as z from "zod/mini";
import type { Kernel } from "../kernel/kernel.js";
import { messageOf } from "../protocol/errors.js";
import type { GuestChange } from "../protocol/file-changes.js";
import type { OpenReport } from "../protocol/kernel.js";
import { isOutage, putOff } from "./outage.js";
import { type Carrier, type Walk, walkSteps } from "./steps.js";

const texts = z.array(z.string());
const reportSchema = z.object({ lostNames: texts, notes: texts, blocked: texts });

export interface Unpacked {
  kernel: Kernel;
  /** `blocked` are the names that were lost only because they share an object with one that could not be loaded. */
  report: OpenReport & { blocked: string[] };
  /** What guest code wrote meanwhile, as a module may when it is imported. Each list is one of the worker's reports. */
  written: GuestChange[][];
}

/** `start` gives a worker with the context's files and packages, and no variables. */
export async function unpackParcel(parcel: Blob, start: () => Promise<Kernel>, walk: Walk): Promise<Unpacked> {
  const { carrier, outcome } = await walkSteps(async () => new Unpacker(await start(), parcel), walk);
  const { kernel, written, outage } = carrier;
  const report = reportSchema.safeParse(outcome).data;
  if (report && !(outage && report.lostNames.length > 0)) return { kernel, report, written };
  kernel.worker.end(new Error("its variables could not be carried over"));
  throw report ? putOff(outage) : new Error("it sent a malformed reply");
}

class Unpacker implements Carrier {
  readonly written: GuestChange[][] = [];
  /** Why a package could not be fetched just now. */
  outage: unknown;
  #openRequests = 0;

  constructor(
    readonly kernel: Kernel,
    private readonly parcel: Blob,
  ) {
    const { onRequest } = kernel;
    kernel.onRequest = async (request) => {
      this.#openRequests++;
      try {
        return await onRequest(request);
      } catch (error) {
        if (isOutage(error)) this.outage ??= error;
        throw error;
      } finally {
        this.#openRequests--;
      }
    };
  }

  get worker() {
    return this.kernel.worker;
  }

  isWaiting = () => this.#openRequests > 0;

  call: Carrier["call"] = async (call) => {
    const unpack = call.do === "begin" ? { ...call, parcel: this.parcel } : call;
    const { product, files } = await this.kernel.prepare({ kind: "unpack", unpack }, Infinity).catch((cause) => {
      throw new Error(messageOf(cause), { cause });
    });
    if (files.length > 0) this.written.push(files);
    return JSON.parse(product?.json ?? "null");
  };
}
