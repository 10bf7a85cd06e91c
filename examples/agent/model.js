const LOAD = `import csv, collections
with open("sales.csv") as file:
    rows = list(csv.DictReader(file))
print(len(rows), "rows")
sum(float(row["revenue"]) for row in rows)`;

const TOTALS = `from sandtab import Markdown, display
totals = collections.Counter()
for row in rows:
    totals[row["region"]] += float(row["revenue"].replace(",", ""))
lines = [f"| {region} | {total:,.0f} |" for region, total in totals.most_common()]
display(Markdown("\\n".join(["| Region | Revenue |", "|---|--:|", *lines])))
print(max(totals, key=totals.get))`;

/**
 * Stands in for a language model. To use a real one, send it `messages` and `tools` (each has a name, a description
 * and an inputSchema), and return its next tool call or its answer in the same shape.
 */
export async function complete({ messages }) {
  const results = messages.filter((it) => it.role === "tool").map((it) => JSON.parse(it.content));
  const [created, , , totals] = results;
  const failure = results.find((result) => result.error);
  if (failure) return { role: "assistant", content: `I could not finish: ${failure.error}` };

  const context_id = created?.context_id;
  const call = [
    { name: "create_context", args: { name: "Sales" } },
    { name: "read_file", args: { path: "sales.csv" } },
    // This trips on "1,200". The rows that it loaded are still there for the next call.
    { name: "run_code", args: { context_id, code: LOAD } },
    { name: "run_code", args: { context_id, code: TOTALS } },
    { name: "stop_context", args: { context_id } },
  ][results.length];
  return call
    ? { role: "assistant", call }
    : { role: "assistant", content: `${totals.stdout.trim()} earned the most.` };
}
