import type { Context } from "../protocol/api.js";

const MOST_NAMES = 100;

export async function undoRun(context: Context): Promise<{ names: string[]; message: string }> {
  const { names, message } = await context.undo();
  return { names: names.slice(0, MOST_NAMES), message };
}
