// The section of the benchmark that times the tools, the editor's aids, `exec`, sessions, waking and the element.

import { type Bench, heading, row } from "./harness.js";
import type { Timing } from "./page/everyday.js";

function print(title: string, timings: Timing[]): void {
  heading(title, "first, ms", "later, ms");
  for (const [work, ...times] of timings) row(work.replaceAll("|", "\\|"), ...times);
}

export async function everyday({ profile }: Bench): Promise<void> {
  print("tool", await profile.run("toolCalls"));
  print("Python", await profile.run("pythonAids"));
  for (const language of ["python", "javascript"] as const) {
    print(`\`exec\` in ${language}`, await profile.run("commands", language));
  }
  print("session", await profile.run("sessionSteps"));
  heading("200,000 records", "going to sleep, ms", "waking, ms");
  for (const language of ["python", "javascript"] as const) {
    const { sleep, wake } = await profile.run("sleepAndWake", language);
    row(language, sleep, wake);
  }
  print("`<sandtab-cell>`", await profile.run("elementCells"));
  // The element keeps its sandbox for as long as the page lives.
  await profile.revisit();
}
