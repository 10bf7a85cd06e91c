// Where the toolkit notes the tool calls that it has started in a sandbox. It is a cache of the page's own origin, also
// for a sandbox in embed.html.

export const callMarksOf = (sandbox: string): string => `sandtab:${sandbox}:tool-calls`;

export async function deleteCallMarks(sandbox: string): Promise<void> {
  await caches.delete(callMarksOf(sandbox));
}
