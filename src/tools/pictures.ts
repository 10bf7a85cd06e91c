import { ignore } from "../async/signals.js";
import { fromBase64, type Picture, pictureTypeOf, toBase64 } from "../protocol/pictures.js";
import type { ToolResult } from "./result.js";

/** In base64 this is just under Anthropic's 5 MB for a picture, the strictest limit of the providers. */
const MAX_BYTES = 3_700_000;

/** The longest side of a picture when the provider is not known. It is Anthropic's, the least of them. */
export const SAFE_SIDE = 1568;

/** A picture that every provider takes. */
export interface Fitted extends Picture {
  mime_type: "image/png" | "image/jpeg";
}

/** Scales a result's pictures. Those that cannot be decoded give way to a note. */
export async function withFittedPictures(result: ToolResult, maxSide: number): Promise<ToolResult> {
  if (!Array.isArray(result.images)) return result;
  const fit = async ({ data }: Picture) => fitPicture(new Blob([fromBase64(data)]), maxSide);
  const fitted = await Promise.all(result.images.map((it) => fit(it).catch(ignore)));
  const images = fitted.filter(Boolean);
  const damaged = fitted.length - images.length;
  return { ...result, images, ...(damaged > 0 && { note: `${damaged} of the pictures could not be decoded.` }) };
}

/** A tool's result with its pictures apart, since their base64 must not reach a model as text. */
export interface Parts {
  data: ToolResult;
  pictures: Fitted[];
  failed: boolean;
}

/** Splits a result that has been through `withFittedPictures`. */
export function partsOf(result: ToolResult): Parts {
  const { images, ...data } = result;
  const failed = typeof data.error === "string" || data.success === false;
  return { data, pictures: Array.isArray(images) ? images : [], failed };
}

/**
 * Gives the picture as a PNG or JPEG whose longer side is at most `maxSide`, or undefined if it cannot be decoded.
 * A provider would refuse such a picture, and with it every later request of the conversation.
 */
export async function fitPicture(file: Blob, maxSide: number): Promise<Fitted | undefined> {
  let bitmap: ImageBitmap | undefined;
  try {
    bitmap = await createImageBitmap(file);
    const bytes = new Uint8Array(await file.slice(0, MAX_BYTES).arrayBuffer());
    const type = pictureTypeOf(bytes);
    const scale = Math.min(1, maxSide / Math.max(bitmap.width, bitmap.height));
    if (type && scale === 1 && file.size <= MAX_BYTES) return { mime_type: type, data: toBase64(bytes) };
    return await redraw(bitmap, scale, type ?? "image/png");
  } catch {
    return undefined;
  } finally {
    bitmap?.close();
  }
}

async function redraw(bitmap: ImageBitmap, scale: number, type: Fitted["mime_type"]): Promise<Fitted> {
  const scaled = (side: number) => Math.max(1, Math.round(side * scale));
  const canvas = new OffscreenCanvas(scaled(bitmap.width), scaled(bitmap.height));
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  // JPEG would turn a transparent background black.
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  const blob = await canvas.convertToBlob({ type, quality: 0.85 });
  if (blob.size > MAX_BYTES) return redraw(bitmap, type === "image/png" ? scale : scale * 0.7, "image/jpeg");
  return { mime_type: type, data: toBase64(new Uint8Array(await blob.arrayBuffer())) };
}

export function dataUrl({ mime_type, data }: Picture): string {
  return `data:${mime_type};base64,${data}`;
}
