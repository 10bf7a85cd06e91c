// Imported when a guest first runs a command, which keeps the shell out of every other download.

import families from "virtual:worker-programs";
import { languages } from "../languages.js";
import { unavailable } from "../packages/unavailable.js";

/** `node` is the JavaScript worker, started as a child. */
const scripts: typeof families = { ...families, node: languages.javascript.loadWorker };

export async function programScript(name: string): Promise<Blob> {
  const load = Object.hasOwn(scripts, name) && scripts[name];
  if (!load) throw new Error(`There is no family of programs named ${JSON.stringify(name.slice(0, 100))}`);
  return new Blob([(await load().catch((error) => unavailable("The program", error))).default]);
}
