import code from "./string-hashes.wat";
import type { PyodideModule } from "./types.js";

// The words of `PyHash_FuncDef`.
const FUNCTION = 0;
const NAME = 1;
/** The state lies behind a copy of the algorithm's name, which is how a restored heap leads to it. */
const NAME_BYTES = 16;
const KEY_BYTES = 4;
const FILTER_BYTES = 2 ** 21 / 8;

/**
 * Gives each copy of a shared image string hashes of its own. Python's key cannot change, since the image's dicts and
 * sets, and its libraries' tables, hold hashes made with it. So until a copy takes a key, each hash is noted in a filter.
 * From then on the strings that pass the filter keep their hashes, and every other string's is mixed with the key.
 */
export class StringHashes {
  readonly #state = new WebAssembly.Global({ value: "i32", mutable: true }, 0);
  readonly #definition: number;
  readonly #tableIndex: number;

  /** Make it before any extension is linked, so that its place in the function table is always the same. */
  constructor(private readonly module: PyodideModule) {
    this.#definition = module._PyHash_GetFuncDef() >>> 2;
    const original = module.wasmTable.get(this.#word(FUNCTION));
    const env = { memory: module.memory, original, state: this.#state };
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(code), { env });
    this.#tableIndex = module.wasmTable.grow(1, exports.hash);
  }

  /** Call it before Python starts. */
  install(): void {
    const { module } = this;
    const name = module._calloc(NAME_BYTES + KEY_BYTES + FILTER_BYTES, 1);
    module.HEAPU8.set(new TextEncoder().encode(module.UTF8ToString(this.#word(NAME))), name);
    module.HEAP32[this.#definition + NAME] = name;
    module.HEAP32[this.#definition + FUNCTION] = this.#tableIndex;
    this.resume();
  }

  /** Call it once an image is in the heap, and before Python runs. */
  resume(): void {
    this.#state.value = this.#word(NAME) + NAME_BYTES;
  }

  /** A copy of a checkpoint has its key already, and keeps it. */
  takeKey(): void {
    const [key = 0] = crypto.getRandomValues(new Int32Array(1));
    this.module.HEAP32[this.#state.value >>> 2] ||= key || 1;
  }

  #word(index: number): number {
    return this.module.HEAP32[this.#definition + index] ?? 0;
  }
}
