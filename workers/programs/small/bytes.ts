import { Failure, unavailable } from "../../system/errors.js";
import type { Process } from "../../system/process.js";
import { encode } from "../../system/text.js";
import { openNamed } from "../common/input.js";
import { checkOperands, readSize } from "../common/operands.js";
import { readOptions } from "../common/options.js";
import { chunksIn, inDecimal, printable, wholeRows } from "../encodings/bytes.js";

const DD_OPERAND = /^((if|of|bs|count|skip|seek)=.*|status=(none|noxfer|progress)|conv=notrunc|iflag=fullblock)$/s;
const ROW_BYTES = 16;

/** It reads whole blocks even from a pipe, as GNU's does with iflag=fullblock. */
export async function dd(process: Process): Promise<number> {
  const { operands } = readOptions(process.args, {});
  const unknown = operands.find((it) => !DD_OPERAND.test(it));
  if (unknown !== undefined) throw unavailable(`the operand ${unknown}`);
  const given = new Map(operands.map((it) => it.split(/=(.*)/s) as [string, string]));
  const block = readSize(given.get("bs") ?? "512", "number");
  if (block === 0) throw new Failure("invalid number: '0'");
  const bytesOf = (name: string, otherwise: number) =>
    given.has(name) ? readSize(given.get(name) as string, "number") * block : otherwise;
  const [window, start, path] = [
    { skip: bytesOf("skip", 0), length: bytesOf("count", Infinity) },
    bytesOf("seek", 0),
    given.get("of"),
  ];
  if (start > 0 && path === undefined) throw unavailable("seek without of");

  const input = await openNamed(process, given.get("if") ?? "-", 1);
  const keeps = start > 0 || given.has("conv");
  const output =
    path === undefined ? process.duplicate(process.stdout) : await openNamed(process, path, 1, keeps ? "rw" : "w");
  if (start > 0 && !given.has("conv")) await process.files.truncate(path as string, start);
  if (start > 0) await output.skip(start);
  let size = 0;
  for await (const bytes of chunksIn(input, window)) {
    size += bytes.length;
    await output.write(bytes);
  }
  await output.close();
  const records = `${Math.floor(size / block)}+${Math.sign(size % block)} records`;
  const report = `${records} in\n${records} out\n${given.get("status") === "noxfer" ? "" : `${size} bytes copied\n`}`;
  if (given.get("status") !== "none") await process.stderr.write(encode(report));
  return 0;
}

export async function hexdump(process: Process): Promise<number> {
  const line = readOptions(process.args, {
    canonical: "-C --canonical",
    all: "-v",
    length: "-n --length=",
    skip: "-s --skip=",
  });
  if (!line.has("canonical")) throw unavailable("any format but -C");
  checkOperands(line.operands, 0, 1);
  const amount = (name: "skip" | "length") => readSize(inDecimal(line.value(name) ?? "0"), name);
  const input = await openNamed(process, line.operands[0] ?? "-", 1);
  let offset = Math.min(amount("skip"), (await input.remaining()) ?? Infinity);
  const window = { skip: offset, length: line.has("length") ? amount("length") : Infinity };
  const address = () => offset.toString(16).padStart(8, "0");
  let [last, isSqueezing] = ["", false];
  for await (const bytes of wholeRows(chunksIn(input, window), ROW_BYTES)) {
    let text = "";
    for (let at = 0; at < bytes.length; at += ROW_BYTES) {
      const row = bytes.subarray(at, at + ROW_BYTES);
      const digits = Array.from(
        row,
        (byte, index) => `${index === 8 ? "  " : " "}${byte.toString(16).padStart(2, "0")}`,
      ).join("");
      const isSame = digits === last && !line.has("all");
      if (!isSame) text += `${address()} ${digits.padEnd(49)}  |${printable(row)}|\n`;
      else if (!isSqueezing) text += "*\n";
      [last, isSqueezing] = [digits, isSame];
      offset += row.length;
    }
    await process.print(text);
  }
  if (offset > 0) await process.print(`${address()}\n`);
  return 0;
}
