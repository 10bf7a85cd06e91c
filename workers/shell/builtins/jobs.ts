// The built-ins for jobs and signals.

import { isSystemError } from "../../system/errors.js";
import { SIGNAL_NAMES, shellStatus, signalNumber, signals } from "../../system/signals.js";
import { describeSignal, isNoteworthy } from "../processes/programs.js";
import { installHandlers, unlessSignalled } from "../processes/traps.js";
import { misuse, ShellError } from "../state/errors.js";
import type { ShellJob } from "../state/jobs.js";
import type { Builtin, Shell } from "../state/shell.js";
import { singleQuoted } from "../values/quoting.js";
import { setVariable } from "../values/slots.js";
import { readFlags } from "./flags.js";
import { eachOperand, printLines } from "./report.js";

const NO_CHILD = 127;
const TRAP_NAMES = [...SIGNAL_NAMES, "DEBUG", "ERR", "RETURN"];

const badSignal = (text: string) => new ShellError(`${text}: invalid signal specification`);

function jobAt({ jobs }: Shell, spec: string, status = 1): ShellJob {
  const job = jobs.find(spec);
  if (!job) throw new ShellError(`${spec}: no such job`, undefined, status);
  return job;
}

function stateOf({ status }: ShellJob): string {
  if (status === undefined) return "Running";
  return status < 0 ? describeSignal(-status) : status === 0 ? "Done" : `Exit ${status}`;
}

const jobs: Builtin = async (shell, args) => {
  const { flags, operands } = readFlags(args, "lprs");
  await shell.jobs.refresh();
  const { list } = shell.jobs;
  const chosen = (operands.length > 0 ? operands.map((spec) => jobAt(shell, spec)) : list).filter(
    ({ status }) => !flags.has("s") && (status === undefined || !flags.has("r")),
  );
  if (flags.has("p"))
    return printLines(
      shell,
      chosen.map(({ pid }) => String(pid)),
    );
  const lines = chosen.map((job) => {
    const mark = job === list.at(-1) ? "+" : job === list.at(-2) ? "-" : " ";
    const command = job.status === undefined ? `${job.command} &` : job.command;
    return `[${job.number}]${mark} ${flags.has("l") ? job.pid : ""} ${stateOf(job).padEnd(24)}${command}`;
  });
  for (const job of chosen) if (job.status !== undefined) shell.jobs.remove(job.pid);
  return printLines(shell, lines);
};

function childAt(shell: Shell, operand: string): number {
  if (!/^(?:%|\d+$)/.test(operand)) throw new ShellError(`\`${operand}': not a pid or valid job spec`);
  const pid = operand.startsWith("%") ? jobAt(shell, operand, NO_CHILD).pid : Number(operand);
  if (!shell.jobs.isChild(pid)) throw new ShellError(`pid ${pid} is not a child of this shell`, undefined, NO_CHILD);
  return pid;
}

const wait: Builtin = async (shell, args) => {
  const { flags, operands } = readFlags(args, "fnp:");
  const { jobs } = shell;
  let isInterrupted = false;
  async function first(pids: number[]): Promise<number> {
    const endings = pids.map(async (pid) => [pid, await jobs.ending(pid)] as const);
    const { value, signal = 0 } = await unlessSignalled(shell, Promise.race(endings));
    isInterrupted = !value;
    if (!value) return shellStatus(-signal);
    const [pid, status] = value;
    const job = jobs.list.find((it) => it.pid === pid);
    jobs.remove(pid);
    if (job && -status !== signals.TERM && isNoteworthy(status))
      await shell.complain(`${pid} ${describeSignal(-status).padEnd(24)}${job.command}`);
    if (flags.has("p")) setVariable(shell, flags.get("p") as string, String(pid));
    return shellStatus(status);
  }

  const all = jobs.own.map(({ pid }) => pid);
  if (flags.has("n")) {
    const pids = operands.length > 0 ? [] : all;
    await eachOperand(shell, "wait", operands, (operand) => {
      const pid = childAt(shell, operand);
      if (!all.includes(pid)) throw new ShellError(`${operand}: no such job`);
      pids.push(pid);
    });
    return pids.length > 0 ? first(pids) : NO_CHILD;
  }
  // What a job of an earlier call prints comes to this one from the moment that it is waited for.
  if (operands.length === 0) for (const pid of all) jobs.ending(pid).catch(() => {});
  let status = 0;
  for (const operand of operands.length > 0 ? operands : all.map(String)) {
    status =
      (await eachOperand(shell, "wait", [operand], () => childAt(shell, operand))) ||
      (await first([childAt(shell, operand)]));
    if (isInterrupted) return status;
  }
  return operands.length > 0 ? status : 0;
};

function listSignals(shell: Shell): Promise<number> {
  const entries = SIGNAL_NAMES.slice(1).map(
    (name, at) => `${String(at + 1).padStart(2)}) SIG${name}${at % 5 === 4 ? "\n" : "\t"}`,
  );
  return printLines(shell, [entries.join("").trimEnd()]);
}

function translateSignals(shell: Shell, operands: string[]): Promise<number> {
  if (operands.length === 0) return listSignals(shell);
  return eachOperand(shell, "kill", operands, (text) => {
    const signal = signalNumber(Number(text) > 128 ? String(Number(text) - 128) : text);
    if (signal === undefined) throw badSignal(text);
    return printLines(shell, [String(/^\d/.test(text) ? SIGNAL_NAMES[signal] : signal)]);
  });
}

const kill: Builtin = async (shell, args) => {
  const operands = [...args];
  if (operands[0] === "-l" || operands[0] === "-L") return translateSignals(shell, operands.slice(1));
  let signal: number | undefined = signals.TERM;
  if (/^-[^-]/.test(operands[0] ?? "")) {
    const option = (operands.shift() as string).slice(1);
    const text = option === "s" || option === "n" ? (operands.shift() ?? "") : option;
    signal = signalNumber(text);
    if (signal === undefined) throw badSignal(text);
  }
  if (operands[0] === "--") operands.shift();
  if (operands.length === 0) throw misuse("usage: kill [-s sigspec | -sigspec] pid | jobspec ... or kill -l [sigspec]");
  let status = 1;
  await eachOperand(shell, "kill", operands, async (operand) => {
    if (!/^(?:%|-?\d+$)/.test(operand)) throw new ShellError(`${operand}: arguments must be process or job IDs`);
    // A process stands for its group, as a signal that ends it goes on to its descendants.
    const pid = operand.startsWith("%") ? jobAt(shell, operand).pid : Math.abs(Number(operand)) || shell.pid;
    await shell.process.kill(pid, signal).catch((error) => {
      throw isSystemError(error) ? new ShellError(`(${pid}) - ${error.message}`) : error;
    });
    status = 0;
  });
  return status;
};

const disown: Builtin = (shell, args) => {
  const { flags, operands } = readFlags(args, "ahr");
  const { jobs } = shell;
  const usual = flags.has("a") || flags.has("r") ? jobs.list.map(({ pid }) => String(pid)) : ["%+"];
  return eachOperand(shell, "disown", operands.length > 0 ? operands : usual, (spec) => {
    const { pid } = jobs.list.find((job) => job.pid === Number(spec)) ?? jobAt(shell, spec);
    if (!flags.has("h")) jobs.remove(pid);
  });
};

function trapName(text: string): string | undefined {
  return SIGNAL_NAMES[signalNumber(text) ?? -1] ?? TRAP_NAMES.find((name) => name === text.toUpperCase());
}

const trap: Builtin = async (shell, args) => {
  const { flags, operands } = readFlags(args, "lp");
  const eachName = (texts: string[], act: (name: string) => unknown) =>
    eachOperand(shell, "trap", texts, async (text) => {
      const name = trapName(text);
      if (!name) throw badSignal(text);
      await act(name);
    });
  if (flags.has("l")) return listSignals(shell);
  if (flags.has("p") || operands.length === 0) {
    return eachName(operands.length > 0 ? operands : TRAP_NAMES, (name) => {
      const action = (shell.parentTraps ?? shell.traps).get(name);
      const shown = SIGNAL_NAMES.indexOf(name) > 0 ? `SIG${name}` : name;
      return action !== undefined && printLines(shell, [`trap -- ${singleQuoted(action)} ${shown}`]);
    });
  }
  const [action = "", ...rest] = operands;
  const resets = trapName(action) !== undefined && (rest.length === 0 || /^\d+$/.test(action));
  if (!resets && rest.length === 0) throw misuse("usage: trap [-lp] [[arg] signal_spec ...]");
  shell.parentTraps = undefined;
  const status = await eachName(resets ? operands : rest, (name) =>
    resets || action === "-" ? shell.traps.delete(name) : shell.traps.set(name, action),
  );
  installHandlers(shell);
  return status;
};

export const jobControl: Record<string, Builtin> = { jobs, wait, kill, disown, trap };
