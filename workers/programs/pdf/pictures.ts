// The formats that pdftoppm writes. Each takes four bytes for a pixel, as PDFium draws them.

import { crc32 } from "@exodus/bytes/crc.js";
import { zlibSync } from "fflate";
import encodeJpeg from "jpeg-js/lib/encoder.js";
import { concatBytes, encode } from "../../system/text.js";

export interface Picture {
  data: Uint8Array;
  width: number;
  height: number;
}

const PNG_SIGNATURE = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a);
/** Eight bits for each of red, green and blue, and the standard methods. */
const PNG_RGB = Uint8Array.of(8, 2, 0, 0, 0);
const INCHES_IN_A_METRE = 100 / 2.54;

export function makeGrey({ data }: Picture): void {
  for (let at = 0; at < data.length; at += 4) {
    const grey = 0.3 * (data[at] as number) + 0.59 * (data[at + 1] as number) + 0.11 * (data[at + 2] as number);
    data[at] = data[at + 1] = data[at + 2] = grey + 0.5;
  }
}

/** The first so many bytes of each pixel, with so many zeros before each row. */
function packed({ data, width, height }: Picture, channels: number, lead = 0): Uint8Array {
  const bytes = new Uint8Array((width * channels + lead) * height);
  for (let from = 0, to = 0, row = 0; row < height; row++) {
    to += lead;
    for (let column = 0; column < width; column++, from += 4) {
      for (let channel = 0; channel < channels; channel++) bytes[to++] = data[from + channel] as number;
    }
  }
  return bytes;
}

export function toPnm(picture: Picture, isGrey: boolean): Uint8Array {
  const head = `${isGrey ? "P5" : "P6"}\n${picture.width} ${picture.height}\n255\n`;
  return concatBytes([encode(head), packed(picture, isGrey ? 1 : 3)]);
}

export function toJpeg(picture: Picture, quality: number): Uint8Array {
  return encodeJpeg(picture, quality).data;
}

export function toPng(picture: Picture, dotsPerInch: number[]): Uint8Array {
  const words = (...numbers: number[]) =>
    Uint8Array.from(numbers.flatMap((it) => [it >>> 24, it >>> 16, it >>> 8, it]));
  const chunk = (type: string, ...parts: Uint8Array[]) => {
    const body = concatBytes([encode(type), ...parts]);
    return [words(body.length - type.length), body, words(crc32(body))];
  };
  return concatBytes([
    PNG_SIGNATURE,
    ...chunk("IHDR", words(picture.width, picture.height), PNG_RGB),
    ...chunk("pHYs", words(...dotsPerInch.map((it) => it * INCHES_IN_A_METRE)), Uint8Array.of(1)),
    ...chunk("IDAT", zlibSync(packed(picture, 3, 1), { level: 3 })),
    ...chunk("IEND"),
  ]);
}
