import type { StreamName } from "../../src/protocol/outputs.js";
import type { GuestOutputs } from "./display.js";
import type { Intrinsics } from "./intrinsics.js";
import { Unfinished } from "./promise-states.js";
import type { Owner, Supervisor } from "./supervisor.js";

/** A flood that never yields is not held past this many outputs. */
const MAX_HELD = 10_000;

interface Held {
  owner: Owner;
  text?: Unfinished;
  send(): void;
}

/** Keeps outputs in order behind text that waits a microtask for the states of its promises. */
export class HeldOutputs implements GuestOutputs {
  readonly #held: Held[] = [];

  constructor(
    private readonly output: GuestOutputs,
    private readonly supervisor: Supervisor,
    private readonly intrinsics: Intrinsics,
  ) {}

  /** Writes the text that `make` gives, with the states of the promises that it inspects. */
  print(stream: StreamName, make: () => string): void {
    const text = new Unfinished(make);
    if (text.hasGaps) this.#fillSoon(text);
    this.#add(() => this.output.write(stream, text.text), text);
  }

  write(stream: StreamName, text: string): void {
    this.#add(() => this.output.write(stream, text));
  }

  readonly display: GuestOutputs["display"] = (bundle) => this.#add(() => this.output.display(bundle));

  readonly update: GuestOutputs["update"] = (id, bundle) => this.#add(() => this.output.update(id, bundle));

  readonly clear: GuestOutputs["clear"] = (wait) => this.#add(() => this.output.clear(wait));

  /** Sends all that is held, without waiting for its promises. */
  flush(): void {
    for (const held of this.#held) held.text?.abandon();
    this.#release();
  }

  #add(send: () => void, text?: Unfinished): void {
    if (this.#held.length === 0 && !text?.hasGaps) send();
    else if (this.#held.push({ owner: this.supervisor.owner, text, send }) > MAX_HELD) this.flush();
  }

  #fillSoon(text: Unfinished): void {
    const fill = () => {
      text.fill();
      if (text.hasGaps) this.#fillSoon(text);
      this.#release();
    };
    queueMicrotask(this.intrinsics.shield(fill));
  }

  #release(): void {
    const { supervisor } = this;
    const current = supervisor.owner;
    const waiting = this.#held.findIndex(({ text }) => text?.hasGaps);
    for (const { owner, send } of this.#held.splice(0, waiting < 0 ? Infinity : waiting)) {
      supervisor.owner = owner;
      send();
    }
    supervisor.owner = current;
  }
}
