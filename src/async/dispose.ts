// Safari has neither symbol yet. These are the stand-ins that compilers of `using` look for.
for (const name of ["dispose", "asyncDispose"]) {
  if (!(name in Symbol))
    Object.defineProperty(Symbol, name, { value: Symbol.for(`Symbol.${name}`), configurable: true });
}

export const asyncDispose: typeof Symbol.asyncDispose = Symbol.asyncDispose;

/** Disposal never rejects: its error would wrap the one that the caller's block threw. */
export function warnOnFailure(cleanUp: Promise<void>): Promise<void> {
  return cleanUp.catch((error) => {
    if (error?.code !== "SANDBOX_CLOSED" && error?.code !== "CONTEXT_NOT_FOUND")
      console.warn("Sandtab could not clean up:", error);
  });
}
