import { type Bench, compare, heading } from "./harness.js";

export async function turtle({ profile }: Bench): Promise<void> {
  const { navigator, penUp, drawn, colouredPenUp, coloured, longTasks } = await profile.run("turtleWalks", 5);
  heading("10,000 segments at `speed(0)`", "drawn, ms", "not drawn, ms", "ratio", "target");
  compare("against `TNavigator`, which has no pen", drawn, navigator, 3);
  compare("against the pen up", drawn, penUp, 3);
  compare("each in a new colour, against the pen up", coloured, colouredPenUp, 3);
  console.log(`\nLong tasks: ${longTasks.join("; ") || "none"}`);
}
