import type { WidgetBuffer, WidgetModel, WidgetPatch } from "../../protocol/widgets.js";

const keyOf = (buffer: WidgetBuffer) => String(buffer.path[0]);

/** The attributes that a patch sets. One that is wholly binary is missing from `state`. */
export function keysOf({ state, buffers = [] }: WidgetPatch): Set<string> {
  return new Set([...Object.keys(state), ...buffers.map(keyOf)]);
}

export function pick({ state, buffers = [] }: WidgetPatch, keeps: (key: string) => boolean): Required<WidgetPatch> {
  return {
    state: Object.fromEntries(Object.entries(state).filter(([key]) => keeps(key))),
    buffers: buffers.filter((buffer) => keeps(keyOf(buffer))),
  };
}

/** A copy of `base` with the patch's attributes in place of its own. */
export function patched<Base extends WidgetPatch>(base: Base, patch: WidgetPatch): Base {
  const keys = keysOf(patch);
  const kept = pick(base, (key) => !keys.has(key) || Object.hasOwn(patch.state, key));
  const buffers = [...kept.buffers.filter((buffer) => !keys.has(keyOf(buffer))), ...(patch.buffers ?? [])];
  return { ...base, state: { ...kept.state, ...patch.state }, buffers: buffers.length > 0 ? buffers : undefined };
}

/** What turns `before` into `after`, or undefined if they are the same. Objects are compared by identity. */
export function difference(before: WidgetModel, after: WidgetModel): WidgetPatch | undefined {
  if (before === after) return;
  const bytesOf = ({ buffers = [] }: WidgetPatch, key: string) => buffers.filter((it) => keyOf(it) === key);
  const patch = pick(after, (key) => {
    const [old, now] = [bytesOf(before, key), bytesOf(after, key)];
    const hasSameBytes = old.length === now.length && old.every(({ data }, index) => data === now[index]?.data);
    return before.state[key] !== after.state[key] || !hasSameBytes;
  });
  return keysOf(patch).size > 0 ? patch : undefined;
}
