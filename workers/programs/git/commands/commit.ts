import { Complaint, fatal, lines, refusal } from "../errors.js";
import { readMoment } from "../history/dates.js";
import { messageFrom, printCommit, runHook, writeCommit } from "../history/record.js";
import { mustResolve } from "../history/revisions.js";
import { foldersAbove } from "../paths.js";
import { plainName, type Repository } from "../repository.js";
import { readLine } from "../session.js";
import { type Commit, readSignature, type Signature, showPerson, tidyMessage } from "../store/commits.js";
import { inBatches } from "../store/disk.js";
import { filesOf, offerTree } from "../store/trees.js";
import { checkKnown, Pathspec } from "../work/pathspec.js";
import { changesWithConflicts, checkResolved, conflictsIn, endOperation, underWay } from "../work/state.js";
import { Worktree } from "../work/worktree.js";
import { findStatus, showLongStatus } from "./status.js";

const SYNTAX = {
  message: "-m --message=",
  file: "-F --file=",
  reuse: "-C --reuse-message=",
  all: "-a --all",
  only: "-o --only",
  amend: "--amend",
  noEdit: "--no-edit",
  allowEmpty: "--allow-empty",
  allowEmptyMessage: "--allow-empty-message",
  author: "--author=",
  date: "--date=",
  resetAuthor: "--reset-author",
  signOff: "-s --signoff",
  quiet: "-q --quiet",
  noVerify: "-n --no-verify",
  unsigned: "--no-gpg-sign",
};

type Line = ReturnType<typeof readLine<keyof typeof SYNTAX>>;

/** Stages the files that are named, and gives the tree that has those and no other changes. */
async function stageOnly(worktree: Worktree, paths: string[], tree: string): Promise<string> {
  const { repository, index } = worktree;
  const [pathspec, files] = [new Pathspec(repository, paths), await filesOf(repository.objects, tree)];
  const named =
    paths.length > 0 ? [...new Set([...files.keys(), ...index.paths()])].filter((it) => pathspec.matches(it)) : [];
  checkKnown(pathspec);
  const entries = await inBatches(named, (path) => worktree.current(path, true));
  for (const [at, path] of named.entries()) {
    const entry = entries[at];
    index.set(path, entry);
    entry ? files.set(path, entry) : files.delete(path);
  }
  for (const folder of named.filter((path) => files.has(path)).flatMap(foldersAbove)) files.delete(folder);
  return offerTree(repository.objects, files);
}

function authorOf(repository: Repository, line: Line, model: Commit | undefined): Signature {
  const usual = model && !line.has("resetAuthor") ? model.author : repository.signature("author");
  const [person, date] = [line.value("author"), line.value("date")];
  const { name, email } = person === undefined ? usual : readSignature(person);
  if (person !== undefined && !plainName(name)) throw fatal(`--author '${person}' is not 'Name <email>'`);
  const who = person === undefined ? usual : { ...usual, name: plainName(name), email: plainName(email) };
  return date === undefined ? who : { ...who, ...readMoment(date, repository.process.env) };
}

/** There is no editor, so a message that git would offer for editing is taken as it is, less its comments. */
async function messageOf(repository: Repository, line: Line, given: string | undefined): Promise<string> {
  const prepared = [await repository.readState("SQUASH_MSG"), await repository.readState("MERGE_MSG")].join("");
  if (given === undefined && !prepared)
    throw refusal("there is no editor here.\nPlease supply the message using either -m or -F option.");
  let message = tidyMessage(given ?? prepared, given === undefined && !line.has("noEdit"));
  const trailer = `Signed-off-by: ${showPerson(repository.signature("committer"))}\n`;
  if (line.has("signOff") && !message.endsWith(trailer))
    message += (/\n\n([\w-]+: .*\n)+$/.test(message) ? "" : "\n") + trailer;
  const save = () => repository.writeState("COMMIT_EDITMSG", message);
  if (!line.has("noVerify") && (await runHook(repository, "commit-msg", save, `${repository.folder}/COMMIT_EDITMSG`)))
    message = tidyMessage((await repository.readState("COMMIT_EDITMSG")) ?? "");
  if (message === "" && !line.has("allowEmptyMessage"))
    throw new Complaint("Aborting commit due to empty commit message.", 1);
  return message;
}

export async function commit(repository: Repository, args: string[]): Promise<number> {
  const line = readLine(args, SYNTAX);
  if (line.has("all") && line.all.length > 0) throw fatal(`paths '${line.all[0]} ...' with -a does not make sense`);
  const given = await messageFrom(repository, line);
  let worktree = await Worktree.lock(repository);
  const [head, { operation, id: other } = { operation: undefined, id: "" }] = [
    await repository.head(),
    await underWay(repository),
  ];
  const amended = line.has("amend") && head.id ? await repository.commit(head.id) : undefined;
  if (line.has("amend") && !amended) throw fatal("You have nothing to amend.");
  const isPartial = line.all.length > 0 || line.has("only");
  if (operation && operation !== "revert" && (amended || isPartial))
    throw fatal(
      amended
        ? `You are in the middle of a ${operation} -- cannot amend.`
        : `cannot do a partial commit during a ${operation}.`,
    );

  if (line.has("all"))
    for (const it of await changesWithConflicts(worktree, undefined, true)) worktree.index.set(it.path, it.new);
  const partial = isPartial ? await stageOnly(worktree, line.all, await repository.treeOf(head.id)) : undefined;
  if (!partial) {
    await repository.print(lines(conflictsIn(worktree), "U\t"));
    checkResolved(worktree, "Committing");
  }
  if (!line.has("noVerify") && (await runHook(repository, "pre-commit", () => worktree.save())))
    worktree = await Worktree.open(repository);
  const tree = partial ?? worktree.stagedTree();
  const merged = operation === "merge" ? ((await repository.readState("MERGE_HEAD"))?.match(/\w{40}/g) ?? []) : [];
  const parents = amended?.parents ?? [...(head.id ? [head.id] : []), ...merged];
  if (parents.length < 2 && !line.has("allowEmpty") && tree === (await repository.treeOf(parents[0]))) {
    if (amended)
      throw new Complaint(
        'You asked to amend the most recent commit, but doing so would make it empty.\nUse --allow-empty, or remove the commit with "git reset HEAD^".',
        1,
      );
    const status = await findStatus(worktree);
    await repository.print(await showLongStatus(repository, { ...status, staged: [] }, true));
    return 1;
  }

  const reused = line.has("reuse")
    ? await repository.commit(await mustResolve(repository, line.value("reuse") ?? "", "commit"))
    : amended;
  const model = reused ?? (operation === "cherry-pick" ? await repository.commit(other) : undefined);
  const author = authorOf(repository, line, model);
  const message = await messageOf(repository, line, given ?? reused?.message);
  const id = await writeCommit(repository, { tree, parents, author, message });
  const kind = !head.id ? "initial" : amended ? "amend" : operation !== "revert" && operation;
  await worktree.save();
  await repository.refs.update("HEAD", id, `commit${kind ? ` (${kind})` : ""}: ${message.split("\n")[0]}`);
  await endOperation(repository);
  await runHook(repository, "post-commit");
  if (!line.has("quiet"))
    await printCommit(repository, id, line.has("date") || (model !== undefined && !line.has("resetAuthor")));
  return 0;
}
