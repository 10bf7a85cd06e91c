import type { PyodideModule } from "./types.js";

const TESTCTRL_OPTIMIZATIONS = 15;
const BLOOM_FILTER = 0x8_0000;
/** In a `sqlite3.Connection`, SQLite's handle follows the object's header. */
const HANDLE = 2;

/**
 * Turns off the Bloom filters of the connection at this address. Those of SQLite 3.39 go by a text's length, so a join
 * loses the rows whose keys differ in length and are equal under a collation.
 */
export function mendJoins(module: PyodideModule, connection: number): void {
  const rest = module._calloc(4, 2);
  module.HEAP32.set([module.HEAP32[(connection >>> 2) + HANDLE] as number, BLOOM_FILTER], rest >>> 2);
  module._sqlite3_test_control(TESTCTRL_OPTIMIZATIONS, rest);
  module._free(rest);
}
