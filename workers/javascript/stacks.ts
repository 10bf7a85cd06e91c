import { defineBuiltin } from "./realm.js";
import { withoutHelpers } from "./rewrite/marks.js";
import type { Scripts } from "./scripts.js";

interface Frame {
  /** Of the function, or "" at the top level. */
  name: string;
  /** Where it is, in the engine's words. */
  place: string;
}

/** Kernel frames count against the engine's limit, though they are never shown. */
const ENGINE_FRAMES = 30;
const SHOWN_FRAMES = 12;

/** Makes `error.stack` read as in V8, with the user's own places and none of the kernel's frames. */
export function installStacks(scripts: Scripts): void {
  const errorToString = Error.prototype.toString;

  function format(error: unknown, frames: Frame[]): string {
    const places = frames.map(({ place }) => scripts.locate(place) ?? (/^https?:/.test(place) ? place : undefined));
    const lines = frames.flatMap(({ name, place }, index) => {
      const isBuiltinCalledByGuest = place === "<anonymous>" && name && places[index + 1];
      const shown = isBuiltinCalledByGuest ? place : places[index];
      if (!shown) return [];
      return name ? `\n    at ${name} (${shown})` : `\n    at ${shown}`;
    });
    return withoutHelpers(errorToString.call(error) + lines.slice(0, SHOWN_FRAMES).join(""));
  }

  const inherited = Object.getOwnPropertyDescriptor(Error.prototype, "stack");
  const readNative = inherited?.get;
  if (readNative) {
    // Firefox
    Object.defineProperty(Error.prototype, "stack", {
      ...inherited,
      get(this: Error) {
        return format(this, String(readNative.call(this)).split("\n").map(parseFirefoxFrame));
      },
    });
  } else {
    Reflect.set(Error, "stackTraceLimit", ENGINE_FRAMES);
    defineBuiltin(Error, "prepareStackTrace", (error: unknown, sites: object[]) =>
      format(error, sites.map(String).map(parseV8Frame)),
    );
  }
}

/** The trace that an error gets from its prototype, in an engine where it does. */
export function inheritedStackOf(error: object): unknown {
  return Object.getOwnPropertyDescriptor(Error.prototype, "stack")?.get?.call(error);
}

function parseV8Frame(text: string): Frame {
  const [, name = "", place = text.replace(/^async /, "")] = /^(.*?) \((.*)\)$/.exec(text) ?? [];
  // V8 calls every anonymous function in evaluated code "eval".
  return { name: /^(async )?(\w+\.)?eval$|^(async )?\$st\$\.\w+\./.test(name) ? "" : name, place };
}

function parseFirefoxFrame(text: string): Frame {
  const at = text.indexOf("@");
  const name = text.slice(0, Math.max(at, 0)).replace(/^.*\*/, "");
  return { name: name.endsWith("<") ? "" : name, place: text.slice(at + 1) };
}
