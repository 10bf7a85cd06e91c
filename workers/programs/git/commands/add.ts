import { readChoice } from "../../common/operands.js";
import { fatal, lines, refusal } from "../errors.js";
import { isSafePath } from "../paths.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { inBatches } from "../store/disk.js";
import { flags } from "../store/index-file.js";
import { isRegular, modes } from "../store/trees.js";
import { Pathspec } from "../work/pathspec.js";
import { changesWithConflicts } from "../work/state.js";
import { findUntracked } from "../work/untracked.js";
import { Worktree } from "../work/worktree.js";

const SYNTAX = {
  all: "-A --all",
  update: "-u --update",
  force: "-f --force",
  dryRun: "-n --dry-run",
  verbose: "-v --verbose",
  intend: "-N --intent-to-add",
  chmod: "--chmod=",
};

export async function add(repository: Repository, args: string[]): Promise<number> {
  const line = readLine(args, SYNTAX);
  if (line.has("all") && line.has("update")) throw fatal("options '-A' and '-u' cannot be used together");
  if (line.all.length === 0 && !line.last("all", "update")) {
    await repository.tell("Nothing specified, nothing added.\nhint: Maybe you wanted to say 'git add .'?\n");
    return 0;
  }
  const chmod = line.has("chmod") && readChoice(line.value("chmod") ?? "", "--chmod", ["+x", "-x"], 128);
  const worktree = await Worktree.lock(repository);
  const [{ index }, pathspec, stores] = [worktree, new Pathspec(repository, line.all), !line.has("dryRun")];
  const search = { pathspec, ignored: line.has("force") ? "disregard" : "skip" } as const;
  const { untracked, ignored } = line.has("update")
    ? { untracked: [], ignored: [] }
    : await findUntracked(worktree, search);
  const changes = await changesWithConflicts(worktree, pathspec, stores);
  for (const { given, fixed, test } of line.has("update") ? [] : pathspec.unused()) {
    if (fixed !== "" && (test || !(await repository.disk.info(`${worktree.top}/${fixed}`))))
      throw fatal(`pathspec '${given}' did not match any files`);
  }

  const added = await inBatches(untracked, async (given) => {
    const path = given.replace(/\/$/, "");
    if (!isSafePath(path)) throw refusal(`invalid path '${path}'\nfatal: adding files failed`, 128);
    const entry = line.has("intend")
      ? {
          mode: (await worktree.current(path))?.mode ?? modes.file,
          id: await repository.objects.write("blob", new Uint8Array()),
          flags: flags.intentToAdd,
        }
      : await worktree.current(path, stores);
    if (!entry) throw refusal(`'${given}' does not have a commit checked out\nfatal: adding files failed`, 128);
    if (given !== path) await repository.tell(`warning: adding embedded git repository: ${path}\n`);
    return { path, new: entry };
  });
  const updates = [...changes.filter((change) => !line.has("intend") || !change.new), ...added];
  for (const { path, new: entry } of updates) index.set(path, entry);
  if (line.last("verbose", "dryRun"))
    await repository.print(lines(updates.map((it) => `${it.new ? "add" : "remove"} '${it.path}'`)));
  for (const [path, entry] of chmod ? index.entries : [])
    if (isRegular(entry) && pathspec.matches(path)) entry.mode = chmod === "+x" ? modes.program : modes.file;
  if (stores) await worktree.save();
  if (ignored.length === 0) return 0;
  const names = lines(ignored.map((path) => path.replace(/\/$/, "")));
  await repository.tell(
    `The following paths are ignored by one of your .gitignore files:\n${names}hint: Use -f if you really want to add them.\n`,
  );
  return 1;
}
