// Making a commit, for every command that does.

import { isFile } from "../../../system/files.js";
import { decode } from "../../../system/text.js";
import { openNamed, readAll } from "../../common/input.js";
import type { CommandLine } from "../../common/options.js";
import { plainOptions } from "../diff/options.js";
import { Report, refine } from "../diff/report.js";
import { Complaint, refusal } from "../errors.js";
import { absolutePath } from "../paths.js";
import type { Repository } from "../repository.js";
import { type CommitFields, commitBytes, showPerson, subjectOf } from "../store/commits.js";
import { compareTrees, storeTree } from "../store/trees.js";
import { showMoment } from "./dates.js";

type Draft = Pick<CommitFields, "tree" | "parents" | "message"> & Partial<CommitFields>;

/** No ref is moved. */
export async function writeCommit(repository: Repository, draft: Draft): Promise<string> {
  if (draft.message.includes("\0")) throw refusal("a NUL byte in commit log message not allowed.", 128);
  const fields = {
    ...draft,
    author: draft.author ?? repository.signature("author"),
    committer: repository.signature("committer"),
  };
  await storeTree(repository.objects, draft.tree);
  return repository.objects.write("commit", commitBytes(fields));
}

/** The message of -m or -F, if either was given. */
export async function messageFrom({ process }: Repository, line: CommandLine<string>): Promise<string | undefined> {
  const file = line.value("file");
  if (file !== undefined) return decode(await readAll(await openNamed(process, file, 128)));
  return line.has("message")
    ? line
        .values("message")
        .map((text) => text.replace(/\n?$/, "\n"))
        .join("\n")
    : undefined;
}

export async function printChanges(
  repository: Repository,
  from: string,
  to: string,
  table: "stat" | "shortstat",
): Promise<void> {
  const options = plainOptions(repository, table, "summary");
  await new Report(repository, options).print(
    await refine(repository, await compareTrees(repository.objects, from, to), options),
  );
}

/** A commit's short id and its subject. */
export async function describeCommit(repository: Repository, id: string): Promise<string> {
  return `${await repository.short(id)} ${subjectOf(await repository.commit(id))}`;
}

/** The lines that follow a new commit at HEAD. */
export async function printCommit(repository: Repository, id: string, showsDate: boolean): Promise<void> {
  const commit = await repository.commit(id);
  const { author, committer, parents } = commit;
  const { branch = "detached HEAD" } = await repository.head();
  const isRoot = parents.length === 0 && !(await repository.refs.readLog("HEAD"))[0]?.message.includes("(amend)");
  let text = `[${branch}${isRoot ? " (root-commit)" : ""} ${await repository.short(id)}] ${subjectOf(commit)}\n`;
  if (showPerson(author) !== showPerson(committer)) text += ` Author: ${showPerson(author)}\n`;
  if (showsDate) text += ` Date: ${showMoment(author, "default", repository.process.env)}\n`;
  await repository.print(text);
  if (parents.length < 2) await printChanges(repository, await repository.treeOf(parents[0]), commit.tree, "shortstat");
}

/** Runs a hook if there is one, and fails if it does. The lock is let go meanwhile, since a hook may well call git. */
export async function runHook(
  repository: Repository,
  name: string,
  prepare?: () => Promise<void>,
  ...args: string[]
): Promise<boolean> {
  const { process, config, folder, top = folder } = repository;
  const path = `${absolutePath(top, config.get("core.hookspath") ?? `${folder}/hooks`)}/${name}`;
  const info = await repository.disk.info(path);
  if (!info) return false;
  if (isFile(info) && !(info.mode & 0o100)) {
    await repository.tell(`hint: The '${path}' hook was ignored because it's not set as executable.\n`);
    return false;
  }
  await prepare?.();
  repository.unlock();
  const streams = new Map(process.streams).set(1, process.stderr);
  const status = await process.wait(await process.spawn({ argv: [path, ...args], cwd: top, streams }));
  if (status !== 0 && !name.startsWith("post-")) throw new Complaint("", 1);
  await repository.lock();
  return true;
}
