/** Lets the elements' modules load on a server, which has no HTMLElement. */
export const Base = globalThis.HTMLElement ?? (class {} as typeof HTMLElement);
