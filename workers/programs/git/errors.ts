/** Ends git with a text for standard error, which unlike a `Failure` is not put under the program's name. */
export class Complaint extends Error {
  constructor(
    text: string,
    readonly status: number,
  ) {
    super(text);
  }
}

export const fatal = (message: string): Complaint => new Complaint(`fatal: ${message}`, 128);
export const refusal = (message: string, status = 1): Complaint => new Complaint(`error: ${message}`, status);

/** Each item on a line of its own. */
export const lines = (items: Iterable<string>, before = ""): string =>
  Array.from(items, (item) => `${before}${item}\n`).join("");

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
