/**
 * Thrown by a synchronous step that needs a download first. `import` waits for it and takes the step again, which
 * `require` cannot, and so both share one loader.
 */
export class Pending {
  /** `failure` is why the last try at this download failed. */
  constructor(
    readonly fetch: () => Promise<unknown>,
    readonly failure?: unknown,
  ) {}
}
