import type { Picture } from "../protocol/pictures.js";
import type { ToolResult } from "../tools/result.js";
import { type Fitted, fit } from "./pictures.js";

/** A tool's result with its pictures apart, since their base64 must not reach a model as text. */
export interface Parts {
  data: ToolResult;
  pictures: Fitted[];
  failed: boolean;
}

/** Scales a result's pictures. Those that cannot be decoded give way to a note. */
export async function withFittedPictures(result: ToolResult, maxSide: number): Promise<ToolResult> {
  if (!Array.isArray(result.images)) return result;
  const fitted = await Promise.all(result.images.map((picture: Picture) => fit(picture, maxSide)));
  const images = fitted.filter(Boolean);
  const damaged = fitted.length - images.length;
  return { ...result, images, ...(damaged > 0 && { note: `${damaged} of the pictures could not be decoded.` }) };
}

/** Splits a result that has been through `withFittedPictures`. */
export function partsOf(result: ToolResult): Parts {
  const { images, ...data } = result;
  const failed = typeof data.error === "string" || data.success === false;
  return { data, pictures: Array.isArray(images) ? images : [], failed };
}
