// The shell's worker inherits the frame's policy, so these reach what the context's `network` allows and nothing else.

import { messageOf } from "../../../src/protocol/errors.js";
import { Failure, unavailable } from "../../system/errors.js";
import type { Process, Stream } from "../../system/process.js";
import { ifPossible } from "../common/operands.js";

/** A browser drops these headers without a word. */
const FORBIDDEN =
  /^(accept-(charset|encoding)|connection|(set-)?cookie2?|date|dnt|expect|host|keep-alive|origin|referer|te|trailer|transfer-encoding|upgrade|user-agent|via|(access-control-request|proxy|sec)-.*)$/i;
const RETRIED = [408, 429, 500, 502, 503, 504];
const FIRST_RETRY_MS = 1000;

export interface Transfer {
  url: URL;
  method: string;
  headers: Headers;
  body?: BodyInit;
  timeoutMs?: number;
  retries?: number;
  /** The program's statuses for a server that cannot be reached, and for one that takes too long. */
  statuses: { unreachable: number; timeout: number };
}

export function readUrl(text: string): URL {
  const whole = /^\w+:\/\//.test(text) ? text : `http://${text}`;
  if (!URL.canParse(whole)) throw new Failure(`malformed URL: ${text}`, 3);
  const url = new URL(whole);
  if (!/^https?:$/.test(url.protocol)) throw unavailable(`the protocol ${url.protocol}`);
  return url;
}

/** Reads lines such as "Accept: text/csv". */
export function readHeaders(lines: string[]): Headers {
  const headers = new Headers();
  for (const line of lines) {
    const [name = "", value] = line.split(/:(.*)/s);
    if (FORBIDDEN.test(name)) throw new Failure(`a browser does not let a program set the header ${name}`, 2);
    if (!value?.trim()) throw unavailable(`a header with no value, as in ${JSON.stringify(line)},`);
    headers.append(name, value);
  }
  return headers;
}

export function basicAuthorization(credentials: string): string {
  return `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(credentials)))}`;
}

/** The last part of a URL's path, as it is written. */
export function fileNameOf({ pathname }: URL): string {
  return pathname.slice(pathname.lastIndexOf("/") + 1);
}

export async function makeParents({ files }: Process, path: string): Promise<void> {
  for (const { index } of path.matchAll(/(?<=.)\//g)) await ifPossible(files.makeFolder(path.slice(0, index)));
}

/** Makes the request, and has `receive` take the response. Redirects are followed, as a browser hides their targets. */
export async function transfer<T>(
  process: Process,
  { url, method, headers: given, body, timeoutMs, retries = 0, statuses }: Transfer,
  receive: (response: Response, saveTo: (stream: Pick<Stream, "write">) => Promise<number>) => Promise<T>,
): Promise<T> {
  const address = Object.assign(new URL(url), { username: "", password: "" });
  const headers = new Headers(given);
  if (url.username)
    headers.set("Authorization", basicAuthorization(decodeURIComponent(`${url.username}:${url.password}`)));
  for (let attempt = 0; ; attempt++) {
    const signal = AbortSignal.any([process.ended, ...(timeoutMs ? [AbortSignal.timeout(timeoutMs)] : [])]);
    const fail = (error: unknown): never => {
      if (signal.aborted) throw new Failure(`${address} timed out after ${timeoutMs} ms`, statuses.timeout);
      const advice = "The context's `network` must allow it, and its server must allow CORS";
      throw new Failure(`could not fetch ${address} (${messageOf(error)}). ${advice}`, statuses.unreachable);
    };
    const response = await fetch(address, { method, headers, body, signal, credentials: "omit" }).catch(fail);
    if (attempt < retries && RETRIED.includes(response.status)) {
      await process.sleep(FIRST_RETRY_MS * 2 ** attempt);
      continue;
    }
    return receive(response, async (stream) => {
      const reader = response.body?.getReader();
      for (let size = 0; ; ) {
        const { value } = (await reader?.read().catch(fail)) ?? {};
        if (!value) return size;
        size += value.length;
        await stream.write(value);
      }
    });
  }
}
