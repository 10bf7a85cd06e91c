import type { PyodideModule } from "./types.js";

// Offsets into `PyThreadState`, in words. The tests of thread-locals and of tracing fail if they move.
/** `dict`, `async_gen_firstiter`, `async_gen_finalizer`, `threading_local_key` and `threading_local_sentinel`. */
const OWNED_OBJECTS = [20, 28, 29, 44, 45];
/** What `sys.setprofile` and `sys.settrace` store. */
const HOOKS = [14, 15, 16, 17];

/**
 * Pyodide's stacks all share one thread state. This exchanges the parts of it that belong to a thread, which makes
 * CPython's own `threading.local`, tracing and the guard of `repr` against recursion right.
 */
export class ThreadState {
  readonly #setAside = new Map<number, number[]>();

  constructor(private readonly module: PyodideModule) {}

  /** Has the next `run_sync` wait for this in place of its argument. The heap then holds no JavaScript object. */
  waitFor(promise: Promise<void>): void {
    this.module.waits = [promise];
  }

  /** The threads are given by ident. One that has not run before starts with nothing. */
  switch(from: number, to: number): void {
    const leaving = this.#exchange([...OWNED_OBJECTS, ...HOOKS], this.#setAside.get(to));
    this.#setAside.delete(to);
    if (leaving.some(Boolean)) this.#setAside.set(from, leaving);
  }

  /** Frees what the current thread has stored, as it ends. Destructors run beneath this frame, so they cannot suspend. */
  clear(): void {
    const { validSuspender } = this.module;
    const couldSuspend = validSuspender.value;
    validSuspender.value = false;
    for (const object of this.#exchange(OWNED_OBJECTS)) this.module._Py_DecRef(object);
    validSuspender.value = couldSuspend;
  }

  #exchange(fields: number[], values: number[] = []): number[] {
    const { HEAP32 } = this.module;
    const state = this.module._PyThreadState_Get() >>> 2;
    return fields.map((field, index) => {
      const old = HEAP32[state + field] ?? 0;
      HEAP32[state + field] = values[index] ?? 0;
      return old;
    });
  }
}
