const AT_ONCE = 32;

/** Maps in order, a few at a time. With thousands of small files, most of the time goes on waiting for each. */
export async function mapInBatches<T, U>(items: readonly T[], map: (item: T) => Promise<U>): Promise<U[]> {
  const mapped: U[] = [];
  for (let at = 0; at < items.length; at += AT_ONCE) {
    mapped.push(...(await Promise.all(items.slice(at, at + AT_ONCE).map(map))));
  }
  return mapped;
}
