const NOW = Date.UTC(2026, 0, 1);

/** Takes away all that would make two images of one build differ. Each copy finds the time and its chance for itself. */
export function stopClockAndChance(): void {
  let state = 1;
  const next = () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state;
  };
  Math.random = () => next() / 2 ** 32;
  const getRandomValues = (view: ArrayBufferView) => {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    bytes.set(bytes.map(() => next() >>> 24));
    return view;
  };
  Object.defineProperty(globalThis, "crypto", { value: { getRandomValues } });
  performance.now = () => 0;
  Object.assign(globalThis, {
    Date: new Proxy(Object.assign(Date, { now: () => NOW }), {
      construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [NOW]),
    }),
    // Pyodide frees a Python object when the collector happens to find its proxy.
    FinalizationRegistry: class {
      register() {}
      unregister() {}
    },
  });
}
