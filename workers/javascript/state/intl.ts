// An `Intl` formatter is saved as the options that it was made with. Its `resolvedOptions()` would not do: made from
// those, a date formatter can choose another pattern.

import { isObject } from "../inspect.js";
import { defineBuiltin } from "../realm.js";

export const FORMATTERS =
  "Collator DateTimeFormat DisplayNames DurationFormat ListFormat NumberFormat PluralRules RelativeTimeFormat Segmenter"
    .split(" ")
    .filter((name) => name in Intl);

type Options = Record<string, unknown>;

const recorded = new WeakMap<object, Options>();

/** Makes each formatter's constructor note the options that it reads. */
export function installIntl(): void {
  for (const name of FORMATTERS) {
    const native = Reflect.get(Intl, name);
    const maker = new Proxy(native, {
      apply: (_, self, args) => record(args, (given) => Reflect.apply(native, self, given)),
      construct: (_, args, subclass) => record(args, (given) => Reflect.construct(native, given, subclass) as object),
    });
    defineBuiltin(native.prototype, "constructor", maker);
    defineBuiltin(Intl, name, maker);
  }
}

function record(args: unknown[], make: (args: unknown[]) => object): object {
  const options = args[1] as Options;
  const read: Options = Object.create(null);
  const get = (_: object, key: string) => {
    read[key] = options[key];
    return read[key];
  };
  const formatter = make([args[0], isObject(options) ? new Proxy({}, { get }) : options]);
  recorded.set(formatter, read);
  return formatter;
}

/** The locale, and the options as JSON, that make the same formatter again whatever the defaults are by then. */
export function recipeOf(formatter: object, resolved: Options): [unknown, string] {
  const options = recorded.get(formatter);
  if (!options || Object.values(options).some(isObject)) throw new TypeError("This formatter cannot be saved");
  return [resolved.locale, JSON.stringify({ ...options, timeZone: resolved.timeZone })];
}
