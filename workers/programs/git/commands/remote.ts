import { unavailable } from "../../../system/errors.js";
import { readOptions } from "../../common/options.js";
import { Complaint, fatal, lines, refusal } from "../errors.js";
import { setUpstream } from "../history/upstream.js";
import { comparePaths } from "../paths.js";
import type { Repository } from "../repository.js";
import { withSection } from "../store/config.js";
import { isRefName, REMOTES } from "../store/refs.js";

export function remoteNames({ config }: Repository): string[] {
  return [...new Set(config.settings.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []))].sort(
    comparePaths,
  );
}

async function remove(repository: Repository, name: string): Promise<void> {
  const { refs, config } = repository;
  for (const ref of (await refs.list(`${REMOTES}${name}/`)).keys()) await refs.remove(ref);
  const branches = config.settings.flatMap(
    ({ key, value }) => (value === name && /^branch\.(.+)\.remote$/.exec(key)?.[1]) || [],
  );
  for (const branch of branches) await setUpstream(repository, branch, undefined);
  await repository.editConfig((text) => withSection(text, `remote.${name}`));
}

/** How many operands each takes. */
const ACTIONS = new Map(Object.entries({ add: 2, "set-url": 2, "get-url": 1, remove: 1, rm: 1 }));

export async function remote(repository: Repository, args: string[]): Promise<void> {
  const line = readOptions(args, { verbose: "-v --verbose" });
  const [action, name = "", url] = line.operands;
  const urlOf = (name: string) => repository.config.get(`remote.${name}.url`);
  if (action === undefined) {
    const rowsOf = (it: string) => [
      `${it}\t${urlOf(it)} (fetch)`,
      `${it}\t${repository.config.get(`remote.${it}.pushurl`) ?? urlOf(it)} (push)`,
    ];
    return repository.print(lines(remoteNames(repository).flatMap((it) => (line.has("verbose") ? rowsOf(it) : it))));
  }
  const count = ACTIONS.get(action);
  if (!count) throw unavailable(`git remote ${action}`);
  if (line.operands.length !== count + 1)
    throw new Complaint(`usage: git remote ${action} <name>${count > 1 ? " <url>" : ""}`, 129);
  if (!isRefName(`${REMOTES}${name}/HEAD`)) throw fatal(`'${name}' is not a valid remote name`);
  if (action === "add" && urlOf(name) !== undefined) throw refusal(`remote ${name} already exists.`, 3);
  if (action !== "add" && urlOf(name) === undefined) throw refusal(`No such remote '${name}'`, 2);
  if (action === "get-url") return repository.print(`${urlOf(name)}\n`);
  await repository.lock();
  if (url === undefined) return remove(repository, name);
  await repository.configure({ [`remote.${name}.url`]: url });
  if (action === "add") await repository.configure({ [`remote.${name}.fetch`]: `+refs/heads/*:${REMOTES}${name}/*` });
}
