import { ignore } from "../async/signals.js";
import type { Network } from "../isolation/network.js";
import type { Kernel } from "../kernel/kernel.js";
import { type Launch, type Launcher, UnusableImage } from "../kernel/launcher.js";
import type { Spare } from "../kernel/spare.js";
import { languages } from "../languages.js";
import type { HeadStart } from "../learning/head-start.js";
import { CARRY_FORMAT } from "../protocol/carrying.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { OpenReport, Piece } from "../protocol/kernel.js";
import type { Checkpoints } from "../storage/checkpoints.js";
import type { Images } from "../storage/images.js";
import type { Checkpoint } from "../storage/records.js";
import { entryOf } from "../storage/workspace-edit.js";
import type { Workspaces } from "../storage/workspaces.js";
import type { Bus } from "../tabs/bus.js";
import type { Locks } from "../tabs/locks.js";
import { Checkpointer } from "./checkpointer.js";
import { Courier } from "./courier.js";
import { DatabaseLocks } from "./database-locks.js";
import { Inbox } from "./inbox.js";
import { mergeRecoveries, rewind, UNKNOWN_CAUSE } from "./ledger.js";
import { Mirror } from "./mirror.js";
import { installPackages, ownerOf } from "./pins.js";
import type { RecordKeeper } from "./record-keeper.js";

const NEWER_FORMAT =
  "A newer version of Sandtab saved this context. Reload the page, or restart the context to go on without its variables.";

const NO_SCRIPT =
  "Another version of Sandtab saved this context, and the script that carries its variables over could not be loaded. Check the connection, and reload the page.";

/** What a context has only while its worker lives. */
export interface Awake {
  kernel: Kernel;
  /** The policy of its frame, which is fixed for the worker's life. */
  network: Network;
  mirror: Mirror;
  inbox: Inbox;
  courier: Courier;
  checkpointer: Checkpointer;
  /** Why the context's `packages` are not installed, if they are not. */
  packageError?: Error;
}

/** A worker that has been made one context's own. */
interface Opened {
  kernel: Kernel;
  report: OpenReport;
  /** The ledger's count at the state that it started from. */
  savedRuns: number;
  /** Those of the checkpoint that it started from. */
  pieces?: Piece[];
  /** That checkpoint was another build's. */
  isCarried?: boolean;
}

/** Gives contexts their workers. */
export class Waker {
  constructor(
    private readonly launcher: Launcher,
    private readonly spare: Spare,
    private readonly images: Images,
    private readonly workspaces: Workspaces,
    private readonly bus: Bus,
    private readonly locks: Locks,
  ) {}

  /**
   * The worker has the variables of the context's checkpoint where that can be used, and none where it cannot. What is
   * missing goes into the record's `recovery`. Aborting `life` frees it all.
   */
  async wake(keeper: RecordKeeper, network: Network, life: AbortSignal): Promise<Awake> {
    const { record } = keeper;
    const { ledger } = record;
    const { launch, checkpoints, openClean, revive, equip } = this.#begin(keeper, network, life);
    const { restored, refusal } = ledger.runs > 0 ? await this.#restore(checkpoints, launch, revive) : {};
    const { kernel, report, savedRuns } = restored ?? (await openClean());
    // Only now, with a worker up, is it sure that the checkpoint was at fault and not, say, the connection.
    if (refusal) await checkpoints.drop();
    const packageError = await installPackages(kernel, keeper, restored !== undefined, life);
    if (packageError && !restored) report.notes.push(packageError.message);

    if (record.commands?.length)
      report.notes.push(`These commands were ended before they finished: ${record.commands.join("; ")}`);

    const loss = rewind(ledger, savedRuns, report, refusal ?? record.lossCause ?? UNKNOWN_CAUSE);
    keeper.snapshotRuns = savedRuns;
    keeper.update({
      recovery: mergeRecoveries(record.recovery, loss),
      lossCause: undefined,
      commands: undefined,
      savedRuns,
    });
    return { ...equip(kernel, restored), packageError };
  }

  /** Gives a worker that can take over from the one that the context has. Aborting `life` frees it all. */
  async succeed(keeper: RecordKeeper, network: Network, life: AbortSignal, headStart: HeadStart): Promise<Awake> {
    const { launch, open, equip } = this.#begin(keeper, network, life);
    const { kernel } = await open(await headStart.boot(launch), 0);
    const packageError = await installPackages(kernel, keeper, false, life);
    if (packageError) throw packageError;
    await headStart.catchUp(kernel);
    return equip(kernel);
  }

  /** The steps that make any worker this context's own. Its files are read meanwhile. */
  #begin(keeper: RecordKeeper, network: Network, life: AbortSignal) {
    const { record } = keeper;
    const { id, language, workspace, memoryLimitMb } = record;
    const launch: Launch = { language, network, progress: this.bus.progressOf(id), signal: life };
    const workspaceLimitMb = this.workspaces.limitMb;
    const author = { contextId: id, fence: keeper.fence };
    const mirror = new Mirror(this.workspaces, this.bus, workspace, author, new DatabaseLocks(this.locks));
    life.addEventListener("abort", () => mirror.close());
    const files = this.workspaces.list(workspace).then((records) => records.map(entryOf));
    files.catch(ignore);

    async function open(kernel: Kernel, savedRuns: number): Promise<Opened> {
      kernel.progress = launch.progress;
      kernel.owner = ownerOf(keeper);
      try {
        const request = {
          language,
          files: await kernel.worker.sendAhead(await files),
          memoryLimitMb,
          workspaceLimitMb,
          network,
        };
        return { kernel, savedRuns, report: await kernel.worker.call("open", request) };
      } catch (error) {
        kernel.worker.end(new Error("it could not start"));
        throw error;
      }
    }

    const openClean = async () => open((await this.spare.take(launch)) ?? (await this.launcher.bootClean(launch)), 0);

    const revive = async (checkpoint: Checkpoint): Promise<Opened> => {
      const { build, carry, runs: savedRuns } = checkpoint;
      if (carry && carry.format > CARRY_FORMAT) throw new SandboxError("CONTEXT_CREATION_FAILED", NEWER_FORMAT);
      if (!carry?.core || build === languages[language].build) {
        const opened = await open(await this.launcher.restore(launch, checkpoint), savedRuns);
        return { ...opened, pieces: checkpoint.pieces?.map(({ id, size }) => ({ id, size })) };
      }
      const { carryOver } = await import("../carrying/carry-over.js").catch((cause) => {
        throw new SandboxError("CONNECTION_FAILED", NO_SCRIPT, { cause });
      });
      const { written, ...carried } = await carryOver(
        checkpoint,
        this.launcher.shelves(launch.progress),
        launch,
        async () => {
          const { kernel } = await openClean();
          await installPackages(kernel, keeper, true, life);
          return kernel;
        },
      );
      for (const report of written) mirror.refuse(report);
      return { ...carried, savedRuns, isCarried: true };
    };

    const checkpoints = this.images.checkpointsOf(record, keeper.fence);
    const equip = (kernel: Kernel, { pieces, isCarried = false }: Partial<Opened> = {}): Awake => {
      const inbox = new Inbox(kernel, mirror, keeper, this.bus);
      const courier = new Courier(kernel, keeper, mirror, inbox);
      const checkpointer = new Checkpointer(kernel, keeper, checkpoints, pieces);
      checkpointer.isCarried = isCarried;
      return { kernel, network, mirror, inbox, courier, checkpointer };
    };
    return { launch, checkpoints, open, openClean, revive, equip };
  }

  /** Gives `refusal` for a checkpoint that is itself unusable. Any other failure rejects, and costs nothing. */
  async #restore(
    checkpoints: Checkpoints,
    launch: Launch,
    revive: (checkpoint: Checkpoint) => Promise<Opened>,
  ): Promise<{ restored?: Opened; refusal?: string }> {
    const checkpoint = await checkpoints.get();
    if (!checkpoint) return {};
    this.spare.reconcile();
    // A worker may die as it starts through no fault of the checkpoint, so that gets a second try.
    for (let isLastTry = false; ; isLastTry = true) {
      try {
        return { restored: await revive(checkpoint) };
      } catch (error) {
        launch.signal.throwIfAborted();
        // Storage, a download or the page is at fault, and the checkpoint will serve later.
        if (error instanceof SandboxError) throw error;
        if (isLastTry || error instanceof UnusableImage) return { refusal: messageOf(error).replace(/\.$/, "") };
      }
    }
  }
}
