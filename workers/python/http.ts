// The requests of guest/_sandtab/libraries/http_client.py.

import { messageOf } from "../../src/protocol/errors.js";
import { guessCause } from "../shared/network.js";

interface HttpRequest {
  method: string;
  url: string;
  headers: [string, string][];
  /** null is no limit. */
  timeoutMs: number | null;
}

/** Its `head` is JSON: the status, its text and the headers, or else `error` and whether it `timedOut`. */
interface HttpReply {
  head: string;
  body?: Uint8Array;
}

export async function sendRequest(requestJson: string, body?: Uint8Array<ArrayBuffer>): Promise<HttpReply> {
  const { method, url, headers, timeoutMs }: HttpRequest = JSON.parse(requestJson);
  const controller = new AbortController();
  // As on a socket, the timeout is for an answer, and not for the whole of a long download.
  const timer = timeoutMs === null ? undefined : setTimeout(() => controller.abort(), timeoutMs);
  try {
    const response = await fetch(url, { method, headers, body, signal: controller.signal });
    clearTimeout(timer);
    const head = { status: response.status, reason: response.statusText, headers: [...response.headers] };
    return { head: JSON.stringify(head), body: new Uint8Array(await response.arrayBuffer()) };
  } catch (error) {
    clearTimeout(timer);
    return { head: JSON.stringify({ error: messageOf(error), timedOut: controller.signal.aborted }) };
  }
}

/** For where Python cannot wait for a promise. Nothing can stop the run meanwhile. */
export function sendRequestBlocking(requestJson: string, body?: Uint8Array<ArrayBuffer>): HttpReply {
  const { method, url, headers, timeoutMs }: HttpRequest = JSON.parse(requestJson);
  const request = new XMLHttpRequest();
  try {
    request.open(method, url, false);
    request.responseType = "arraybuffer";
    request.timeout = timeoutMs ?? 0;
    for (const header of headers) request.setRequestHeader(...header);
    request.send(body);
  } catch (error) {
    const timedOut = (error as Error).name === "TimeoutError";
    return { head: JSON.stringify({ error: `Failed to fetch ${url}: ${guessCause(url)}.`, timedOut }) };
  }
  const lines = request.getAllResponseHeaders().split("\r\n").filter(Boolean);
  const head = {
    status: request.status,
    reason: request.statusText,
    headers: lines.map((it) => it.split(/: (.*)/, 2)),
  };
  return { head: JSON.stringify(head), body: new Uint8Array(request.response) };
}
