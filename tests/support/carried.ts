/** What the files `values.*` in tests/fixtures/carried leave that cannot be carried over. */
export const LOST = { python: ["database", "generator", "lock", "unloadable", "unpackable"], javascript: ["pending"] };

/** Code that uses all that `values.js` leaves, and its result. */
export const JAVASCRIPT_CHECK = [
  `rate = 10;
  const [date, pattern, bytes, set] = things.get(account);
  [scaled(2), counter.up(), counter.peek(), account.balance, +date, pattern, bytes[1], set.has(Math.sqrt)].join()`,
  "'20,2,2,5,0,/a+/g,2,true'",
];
