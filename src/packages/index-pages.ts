// What a Python index and an npm registry have in common.

import { messageOf } from "../protocol/errors.js";
import { DownloadError } from "./download.js";

/** How long a project's page is taken on trust. An upgrade, or an install that fails on old pages, asks again. */
export const PAGE_LIFE_MS = 24 * 3_600_000;

/** Why a page could not be had. `expected` is what the answer should have been. */
export function troubleOf(error: unknown, expected: string): string {
  if (!(error instanceof DownloadError)) return `its answer is not ${expected} (${messageOf(error)})`;
  if (error.reason === "cors")
    return "it answers, but refuses this page by CORS (it must send Access-Control-Allow-Origin)";
  if (error.reason === "unreachable") return "it is down or unreachable, or you are offline";
  if (error.reason === 401 || error.reason === 403) return `${error.why}, and Sandtab sends no credentials`;
  return typeof error.reason === "number" && error.reason >= 500 ? `it is down: ${error.why}` : error.why;
}
