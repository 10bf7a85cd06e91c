// The blocks of a "GIT binary patch": deflated bytes in base 85, in lines that each begin with a letter for their length.

import { deflate, inflate } from "pako";
import { concatBytes } from "../../../system/text.js";

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const DIGITS = `0123456789${LETTERS}!#$%&()*+-;<=>?@^_\`{|}~`;

export function literalBlock(bytes: Uint8Array): string {
  const packed = deflate(bytes, { level: 1 });
  let text = `literal ${bytes.length}\n`;
  for (let start = 0; start < packed.length; start += LETTERS.length) {
    const line = packed.subarray(start, start + LETTERS.length);
    text += LETTERS[line.length - 1];
    for (let at = 0; at < line.length; at += 4) {
      const word = [0, 1, 2, 3].reduce((sum, place) => sum * 256 + (line[at + place] ?? 0), 0);
      for (let power = 4; power >= 0; power--) text += DIGITS[Math.floor(word / 85 ** power) % 85];
    }
    text += "\n";
  }
  return `${text}\n`;
}

/** Takes the lines between a block's heading and its blank line. It throws if they are damaged. */
export function readBlock(lines: string[]): Uint8Array {
  const pieces = lines.map((line) =>
    Uint8Array.from({ length: LETTERS.indexOf(line.charAt(0)) + 1 }, (_, at) => {
      const start = 1 + (at >> 2) * 5;
      const word = [...line.slice(start, start + 5)].reduce((sum, digit) => sum * 85 + DIGITS.indexOf(digit), 0);
      return word >>> (24 - 8 * (at % 4));
    }),
  );
  return inflate(concatBytes(pieces));
}
