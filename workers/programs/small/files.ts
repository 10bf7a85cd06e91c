import { Failure, SystemError } from "../../system/errors.js";
import { isFolder } from "../../system/files.js";
import type { Process } from "../../system/process.js";
import { chunksOf } from "../common/input.js";
import { checkOperands, explained, ifPossible, quote } from "../common/operands.js";
import { readOptions } from "../common/options.js";
import { makeFolders } from "../files/make.js";
import { readMode } from "../files/modes.js";
import { joinPath, Work } from "../files/work.js";

export async function install(process: Process): Promise<number> {
  const line = readOptions(process.args, { folders: "-d --directory", parents: "-D", mode: "-m --mode=" });
  const { operands } = line;
  const { files } = process;
  checkOperands(operands, line.has("folders") ? 1 : 2);
  const mode = readMode(line.value("mode") ?? "755", 0)(0, line.has("folders"));
  const work = new Work(process, {});
  if (line.has("folders"))
    return work.each(operands, (path) => makeFolders(files, path).then(() => files.chmod(path, mode)));

  const target = operands.pop() as string;
  const info = await ifPossible(files.stat(target));
  const isInto = info !== undefined && isFolder(info);
  if (!isInto && (operands.length > 1 || target.endsWith("/")))
    throw new Failure(`target ${quote(target)} is not a directory`);
  return work.each(operands, async (source) => {
    const path = isInto ? joinPath(target, source.replace(/.*\//s, "")) : target;
    const input = await explained(`cannot open ${quote(source)}`, files.open(source, "r"));
    const [from, to] = await Promise.all([source, path].map((it) => ifPossible(files.realpath(it))));
    if (from !== undefined && from === to) throw new Failure(`${quote(source)} and ${quote(path)} are the same file`);
    if (line.has("parents") && /[^/]\//.test(path)) await makeFolders(files, path.replace(/\/[^/]*$/, ""));
    await ifPossible(removeFile(process, path));
    const output = await explained(`cannot create regular file ${quote(path)}`, files.open(path, "w"));
    for await (const bytes of chunksOf(input)) await output.write(bytes);
    await Promise.all([input.close(), output.close()]);
    await files.chmod(path, mode);
  });
}

async function removeFile({ files }: Process, path: string): Promise<void> {
  if (isFolder(await files.lstat(path))) throw new SystemError("EISDIR");
  await files.remove(path);
}

export async function unlink(process: Process): Promise<number> {
  const { operands } = readOptions(process.args, {});
  checkOperands(operands, 1, 1);
  const [path = ""] = operands;
  await explained(`cannot unlink ${quote(path)}`, removeFile(process, path));
  return 0;
}

/** Files are stored when the command ends, and no program can have that done sooner. */
export async function sync(process: Process): Promise<number> {
  checkOperands(readOptions(process.args, {}).operands, 0, 0);
  return 0;
}
