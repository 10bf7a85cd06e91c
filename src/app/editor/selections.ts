/** How to ask the editor of each owner for its selection. */
export const selectionReaders = new WeakMap<object, () => number[] | null>();

/** Both ends of each selection in the owner's editor, as offsets in its text. Undefined while it has no editor. */
export function selectedOffsets(owner: object): number[] | undefined {
  return selectionReaders.get(owner)?.() ?? undefined;
}
