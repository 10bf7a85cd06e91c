import type { Owner } from "../supervisor.js";
import type { Module, Script } from "./record.js";

/** Runs a module's own code unless it has started. Gives a promise while its top-level `await` may be waiting. */
export function evaluate({ file }: Module, owner: Owner): Promise<unknown> | undefined {
  file?.commonJs?.run();
  const script = file?.script;
  if (script?.failure) throw script.failure.error;
  if (script && !script.evaluation) start(script, owner);
  return typeof script?.evaluation === "object" ? script.evaluation : undefined;
}

function start(script: Script, owner: Owner): void {
  function succeed(): void {
    script.isBroken = () => false;
    script.evaluation = true;
  }
  function fail(error: unknown): never {
    script.isBroken = () => true;
    script.failure = { error };
    throw error;
  }
  script.isBroken = () => owner.stop !== undefined;
  script.evaluation = true;
  try {
    const step = script.body.next();
    if ("then" in step) script.evaluation = step.then(succeed, fail);
    else succeed();
  } catch (error) {
    fail(error);
  }
}
