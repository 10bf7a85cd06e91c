import { Failure, unavailable } from "../../system/errors.js";
import type { Process } from "../../system/process.js";
import { openNamed } from "../common/input.js";
import { checkOperands } from "../common/operands.js";
import { Command, OTHER_ERROR } from "./command.js";
import type { Page } from "./document.js";
import { makeGrey, toJpeg, toPng, toPnm } from "./pictures.js";

const SYNTAX = `-o -e -singlefile -forcenum -sep= -r= -rx= -ry= -scale-to= -scale-to-x= -scale-to-y= -x= -y= -W= -H= -sz=
  -cropbox -hide-annotations -gray -png -jpeg -jpegopt=`;
const DECIMAL = /^\+?(\d+\.?\d*|\.\d+)$/;
const POINTS_IN_AN_INCH = 72;
/** A page of A4 has 35 million at 600 dots an inch. */
const MOST_PIXELS = 64_000_000;
const MOST_SIDE = 65_000;

type Pair = [across: number, down: number];

export async function pdftoppm(process: Process): Promise<number> {
  const command = new Command(process, SYNTAX);
  checkOperands(command.operands, 0, 2);
  const { document } = await command.open();
  const isWanted = (number: number) => !command.has(number % 2 ? "-e" : "-o");
  const pages = command.pagesOf(document).filter(isWanted);
  const isSingle = command.has("-singlefile");
  const root = command.operands[1];

  for (const number of isSingle ? pages.slice(0, 1) : pages) {
    const [bytes, lacksFont] = document.withPage(
      number,
      command.has("-cropbox") ? "crop" : "media",
      (page) => [drawn(page, command), page.lacksFont()] as const,
    );
    if (lacksFont && !command.has("-q")) {
      await process.warn(
        `page ${number} has Chinese, Japanese or Korean in a font that is not embedded, and so not drawn`,
      );
    }
    if (root === undefined) await process.stdout.write(bytes);
    else {
      const digits = String(number).padStart(String(document.pageCount).length, "0");
      const suffix = isSingle && !command.has("-forcenum") ? "" : (command.text("-sep")?.[0] ?? "-") + digits;
      const file = await openNamed(process, `${root}${suffix}.${formatOf(command)}`, 1, "w");
      await file.write(bytes);
      await file.close();
    }
    await process.pause();
  }
  return 0;
}

function formatOf(command: Command): "png" | "jpg" | "pgm" | "ppm" {
  if (command.has("-png")) return "png";
  if (command.has("-jpeg")) return "jpg";
  return command.has("-gray") ? "pgm" : "ppm";
}

function drawn(page: Page, command: Command): Uint8Array {
  // As in poppler, the options speak of the page as it is before it is turned.
  const turned = ([a, b]: Pair): Pair => (page.rotation % 180 ? [b, a] : [a, b]);
  const [across, down] = turned(scalesOf(turned([page.width, page.height]), command));
  // Sizes come as 32-bit numbers, whose error must not add a pixel.
  const pixels = (points: number, scale: number) => Math.ceil(points * scale * (1 - 1e-7));
  const whole = { width: pixels(page.width, across), height: pixels(page.height, down) };
  const [x, y] = [command.number("-x") ?? 0, command.number("-y") ?? 0];
  const side = (option: string, most: number) =>
    Math.min(command.number("-sz") || command.number(option) || most, most);
  const [width, height] = [side("-W", whole.width - x), side("-H", whole.height - y)];
  if (width <= 0 || height <= 0) throw new Failure("the area to draw is empty", OTHER_ERROR);
  if (width * height > MOST_PIXELS || Math.max(width, height) > MOST_SIDE) {
    const limit = `${MOST_PIXELS / 1e6} million pixels, or ${MOST_SIDE} a side`;
    throw new Failure(`${width} by ${height} is over the limit of ${limit}. Give a lower -r`, OTHER_ERROR);
  }
  const data = page.draw(whole, { x, y, width, height }, !command.has("-hide-annotations"));
  const picture = { data, width, height };
  if (command.has("-gray")) makeGrey(picture);
  const format = formatOf(command);
  if (format === "png") return toPng(picture, [across * POINTS_IN_AN_INCH, down * POINTS_IN_AN_INCH]);
  return format === "jpg" ? toJpeg(picture, qualityOf(command)) : toPnm(picture, format === "pgm");
}

/** Pixels for each point, across and down. */
function scalesOf([width, height]: Pair, command: Command): Pair {
  const longest = command.number("-scale-to") ?? 0;
  if (longest > 0) return [longest / Math.max(width, height), longest / Math.max(width, height)];
  const [wide, high] = [command.number("-scale-to-x") ?? 0, command.number("-scale-to-y") ?? 0];
  const scale = (pixels: number, points: number, option: string) => {
    const resolution = command.number(option, DECIMAL) ?? command.number("-r", DECIMAL) ?? 150;
    return pixels > 0 ? pixels / points : resolution / POINTS_IN_AN_INCH;
  };
  const [across, down] = [scale(wide, width, "-rx"), scale(high, height, "-ry")];
  // A side of -1 follows the other.
  return [wide === -1 && high > 0 ? down : across, high === -1 && wide > 0 ? across : down];
}

/** The other settings change only how the bytes are arranged. */
function qualityOf(command: Command): number {
  const settings = command.text("-jpegopt")?.split(",") ?? [];
  const refused = settings.find((it) => !/^(quality=(\d\d?|100)|optimize=[yn]|progressive=n)$/.test(it));
  if (refused !== undefined) throw unavailable(`-jpegopt ${refused}`);
  return Math.max(1, Number(settings.findLast((it) => it.startsWith("quality"))?.split("=")[1] ?? 75));
}
