import { encode } from "../../../system/text.js";
import { compileGlob } from "../../common/patterns/glob.js";
import { fatal, lines } from "../errors.js";
import { messageFrom } from "../history/record.js";
import { filtersRefs, formatRef, LIST_SYNTAX, selectRefs, withDefaultCommit } from "../history/ref-list.js";
import { resolve } from "../history/revisions.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { showSignature, tidyMessage } from "../store/commits.js";
import { isRefName, shortName, TAGS } from "../store/refs.js";

const SYNTAX = {
  ...LIST_SYNTAX,
  list: "-l --list",
  subjects: "-n",
  delete: "-d --delete",
  annotate: "-a --annotate",
  message: "-m --message=",
  file: "-F --file=",
  force: "-f --force",
};

type Line = ReturnType<typeof readLine<keyof typeof SYNTAX>>;

async function list(repository: Repository, line: Line): Promise<void> {
  const globs = line.all.map((pattern) => compileGlob(pattern));
  const all = [...(await repository.refs.list(TAGS))];
  const named = all.filter(([name]) => globs.length === 0 || globs.some((glob) => glob.test(shortName(name))));
  const rows: string[] = [];
  for (const ref of await selectRefs(repository, named, line)) {
    const [name, format] = [shortName(ref[0]), line.value("format")];
    if (format !== undefined) rows.push(await formatRef(repository, ref, format));
    else
      rows.push(line.has("subjects") ? `${name.padEnd(15)} ${await formatRef(repository, ref, "%(subject)")}` : name);
  }
  await repository.print(lines(rows));
}

async function create(repository: Repository, line: Line): Promise<void> {
  const { refs, objects } = repository;
  const [name = "", target = "HEAD", extra] = line.all;
  if (extra !== undefined) throw fatal("too many arguments");
  let id = await resolve(repository, target);
  if (!id) throw fatal(`Failed to resolve '${target}' as a valid ref.`);
  if (name.startsWith("-") || !isRefName(TAGS + name)) throw fatal(`'${name}' is not a valid tag name.`);
  const [old, message, { type }] = [
    await refs.read(TAGS + name),
    await messageFrom(repository, line),
    await objects.read(id),
  ];
  if (old && !line.has("force")) throw fatal(`tag '${name}' already exists`);
  if (line.has("annotate") && message === undefined)
    throw fatal("no tag message? There is no editor here, so use -m or -F.");
  if (message !== undefined) {
    const header = `object ${id}\ntype ${type}\ntag ${name}\ntagger ${showSignature(repository.signature("committer"))}\n`;
    id = await objects.write("tag", encode(`${header}\n${tidyMessage(message, true)}`));
  }
  await refs.update(TAGS + name, id);
  if (old && old !== id) await repository.print(`Updated tag '${name}' (was ${await repository.short(old)})\n`);
}

export async function tag(repository: Repository, args: string[]): Promise<number> {
  const line = readLine(withDefaultCommit(args), SYNTAX);
  const isListing = line.last("list", "subjects") || filtersRefs(line) || line.all.length === 0;
  if (isListing && !line.has("delete")) return list(repository, line).then(() => 0);
  await repository.lock();
  if (!line.has("delete")) return create(repository, line).then(() => 0);
  const ids = await Promise.all(line.all.map((name) => repository.refs.read(TAGS + name)));
  await repository.tell(lines(line.all.filter((_, at) => !ids[at]).map((name) => `error: tag '${name}' not found.`)));
  for (const [at, name] of line.all.entries()) {
    if (!ids[at]) continue;
    await repository.refs.remove(TAGS + name);
    await repository.print(`Deleted tag '${name}' (was ${await repository.short(ids[at])})\n`);
  }
  return Number(ids.includes(undefined));
}
