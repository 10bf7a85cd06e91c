/** The items whose label holds every word of the query. Those where the words begin words come first. */
export function search<Item extends { label: string }>(items: readonly Item[], query: string): Item[] {
  const phrase = query.trim().toLowerCase();
  const words = phrase.split(/\s+/);
  const rankOf = (label: string) => {
    if (!words.every((word) => label.includes(word))) return undefined;
    if (label.startsWith(phrase)) return label === phrase ? 0 : 1;
    return words.every((word) => ` ${label}`.includes(` ${word}`)) ? 2 : 3;
  };
  return [0, 1, 2, 3].flatMap((rank) => items.filter(({ label }) => rankOf(label.toLowerCase()) === rank));
}
