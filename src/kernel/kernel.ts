import { onAbort } from "../async/signals.js";
import type { IsolatedWorker } from "../isolation/isolated-worker.js";
import type { LoadedWheel, PackageBroker, Progress } from "../packages/broker.js";
import type { Installer, Owner } from "../packages/installer.js";
import { SandboxError, toWireError } from "../protocol/errors.js";
import type {
  Answer,
  GuestRequest,
  Piece,
  ProcessRequest,
  PythonFiles,
  Reply,
  RunOutcome,
  Task,
} from "../protocol/kernel.js";
import type { Chore, LearningRequest, Product } from "../protocol/learning.js";
import { limits } from "../protocol/limits.js";
import type { ScriptRequest } from "../protocol/npm.js";
import type { PackageRequest } from "../protocol/packages.js";
import type { Checkpoint, SharedImage, WheelRef } from "../storage/records.js";
import { sizeOf } from "../storage/saved-state.js";
import { Channel } from "./channel.js";

const MAX_OPEN_REQUESTS = 20_000;
/** Installing runs no guest code to speak of, so this only bounds a hang. */
const PREPARE_MS = 300_000;

/** `isPartial` says that the save gave way, and only its pieces are of use. */
type Taken = Omit<Checkpoint, "contextId" | "runs"> & { isPartial?: boolean };

/** The host's end of one worker: its calls, its channel, and what is needed to boot its state again. */
export class Kernel {
  readonly channel: Channel;
  /** Answers the guest's requests. Until a context sets this, a worker can ask only for packages. */
  onRequest: (request: GuestRequest) => Promise<Answer> = async (request) =>
    request.kind === "input" || request.kind === "call" || request.kind === "database"
      ? null
      : this.fetchPackages(request, this.#preparing);
  /** Where its downloads are reported. */
  progress: Progress = () => {};
  /** Whose pins follow what it installs. */
  owner: Owner | undefined;
  /** What its checkpoints are differences from. */
  base: SharedImage | undefined;
  /** What it runs, and so what can read its checkpoints. */
  script: Blob | undefined;
  /** Every wheel that the host has handed it, by hash. A snapshot can name no other. */
  readonly #wheels = new Map<string, WheelRef>();
  #openRequests = 0;
  #preparing: Task | undefined;

  constructor(
    readonly worker: IsolatedWorker,
    readonly build: string,
    private readonly packages: PackageBroker,
    readonly pythonFiles: (progress: Progress) => Promise<PythonFiles>,
  ) {
    this.channel = new Channel(worker);
    this.channel.on("started", () => worker.noteStarted());
    this.channel.on("fatal", (message) => worker.end(new Error(`its runtime failed: ${message.slice(0, 500)}`)));
    this.channel.on("request", ({ requestId, request }) => void this.#answer(requestId, request));
  }

  /** Notes the wheels as this worker's, and returns them. */
  hand(wheels: LoadedWheel[]): LoadedWheel[] {
    for (const { data: _, ...wheel } of wheels) this.#wheels.set(wheel.sha256, wheel);
    return wheels;
  }

  /** All that it has been handed, the latest last. */
  get wheels(): WheelRef[] {
    return [...this.#wheels.values()];
  }

  /** Puts these very wheels in place, without pinning them. */
  async install(wheels: WheelRef[]): Promise<void> {
    const loaded = await this.packages.load(wheels, this.progress);
    await this.prepare({ kind: "install", wheels: this.hand(loaded), requirements: [] });
  }

  /** Call it between runs. It rejects if the chore fails or is stopped. */
  async chore(chore: Chore, timeoutMs: number, signal?: AbortSignal): Promise<Product> {
    const { product } = await this.prepare({ kind: "chore", chore }, timeoutMs, signal);
    if (!product) throw new Error("the worker gave nothing");
    return product;
  }

  installer(): Promise<Installer> {
    return this.packages.installerFor(this.#wheels);
  }

  /** `task` is the one under way. */
  async fetchPackages(
    request: PackageRequest | ScriptRequest | ProcessRequest | LearningRequest,
    task?: Task,
  ): Promise<Answer> {
    const pageLines = task?.kind === "install" ? task.requirements : [];
    const asker = { progress: this.progress, pageLines, owner: this.owner };
    if (request.kind === "bytecode" || request.kind === "lesson") return this.packages.teach(request, this.wheels);
    if (request.kind === "part") return this.packages.part(request.name);
    if (request.kind === "program") return (await import("./programs.js")).programScript(request.name);
    if (request.kind === "python") return this.pythonFiles(this.progress);
    if (request.kind === "pinned") return this.#pinnedWheels();
    if (request.kind === "release") return (await this.packages.npm()).release(request, asker);
    if (request.kind === "npm") return (await this.packages.npm()).answer(request, asker);
    return (await this.installer()).answer(request, asker);
  }

  /** Runs a task of the host's own. It changes no file in the workspace, but the guest's timers may have. */
  async prepare(task: Task, timeoutMs = PREPARE_MS, signal?: AbortSignal): Promise<RunOutcome> {
    const { worker } = this;
    this.#preparing = task;
    const signalUrl = await worker.signalUrl();
    const request = {
      runId: 0,
      task,
      signalUrl,
      timeoutMs,
      outputChars: 0,
      stdin: [],
      interactive: false,
      files: [],
    };
    const unsubscribe = onAbort(signal, () => worker.raise());
    const outcome = await worker.call("run", request).finally(unsubscribe);
    if (outcome.files.length > 0) await worker.onFiles?.(outcome.files);
    if (outcome.abortReason === "crash") worker.end(new Error("its runtime failed"));
    if (outcome.error) throw new SandboxError("PACKAGE_UNAVAILABLE", outcome.error.message);
    return outcome;
  }

  /**
   * Against `base`, if one is given, and in pieces if `held` is. The Blobs are still the frame's own: pass them through
   * `copyBlob` to keep them.
   */
  async snapshot(base?: SharedImage, held?: Piece[], hurry?: AbortSignal): Promise<Taken> {
    const maxBytes = base ? limits.heapCheckpointBytes : limits.checkpointBytes;
    const request = { base: base?.data, maxBytes, held: held?.map(({ id }) => id) };
    const { image, wheels, pieces: named, isPartial } = await this.worker.save(request, hurry);
    const pieces = named?.map(({ id, data }) => {
      const piece = data ? { id, size: data.size, data } : held?.find((it) => it.id === id);
      if (!piece) throw new Error("the worker named a part of it that it never gave");
      return piece;
    });
    // Up to half of what the pieces hold may be outdated.
    if (image.size > maxBytes || sizeOf(pieces) > 2 * maxBytes)
      throw new Error(`the state is over the cap of ${maxBytes / 2 ** 20} MB`);
    const known = [...new Set(wheels)].flatMap((hash) => this.#wheels.get(hash) ?? []);
    return { build: this.build, data: image, wheels: known, savedAt: Date.now(), ...(pieces && { pieces, isPartial }) };
  }

  /** Each Python child starts without them, whatever the last one was handed. */
  async #pinnedWheels(): Promise<LoadedWheel[]> {
    const pins = this.owner?.record.pins?.wheels ?? [];
    if (pins.length === 0) return [];
    const { wheels, problems } = await (await this.packages.installerFor(new Map())).lacking(
      pins,
      false,
      this.progress,
    );
    if (problems.length > 0) throw new SandboxError("PACKAGE_UNAVAILABLE", problems.join(" "));
    return this.hand(wheels);
  }

  async #answer(requestId: number, request: GuestRequest): Promise<void> {
    if (++this.#openRequests > MAX_OPEN_REQUESTS)
      return this.worker.end(new Error("it flooded the page with requests"));
    const reply: Reply = await this.onRequest(request).then(
      (value) => ({ value }),
      (error) => ({ error: toWireError(error) }),
    );
    this.#openRequests--;
    this.channel.post("answer", { requestId, reply });
  }
}
