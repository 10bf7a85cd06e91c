// Git's "smart" protocol over HTTP, for reading. It reaches only what the context's `network` allows, as curl does.

import { unavailable } from "../../../system/errors.js";
import type { Process } from "../../../system/process.js";
import { concatBytes, decode, encode } from "../../../system/text.js";
import { checkHeld } from "../../common/input.js";
import { readUrl, transfer } from "../../network/transfer.js";
import { fatal, lines } from "../errors.js";
import { peel } from "../history/revisions.js";
import { walk } from "../history/walk.js";
import type { Repository } from "../repository.js";
import { NO_ID } from "../store/objects.js";
import { storePack } from "../store/pack-index.js";
import { isRefName } from "../store/refs.js";
import type { Source } from "./types.js";

const SERVICE = "git-upload-pack";
const WISHES = ["side-band-64k", "ofs-delta", "no-progress", "include-tag"];
const [DATA, PROGRESS, TROUBLE] = [1, 2, 3];
/** How many of our commits the server is told about, beside the tips. */
const MOST_OFFERED = 256;

const packet = (line: string) => `${(encode(line).length + 5).toString(16).padStart(4, "0")}${line}\n`;

/** Each begins with its length, in four hexadecimal digits. The empty ones, which only divide, are left out. */
function* packetsOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; ) {
    const digits = decode(bytes.subarray(at, at + 4));
    const end = at + Math.max(4, Number(`0x${digits}`));
    if (!(end <= bytes.length)) throw fatal("the server's answer is damaged or cut short");
    const body = bytes.subarray(at + 4, end);
    if (body[0] === TROUBLE || decode(body.subarray(0, 4)) === "ERR ")
      throw fatal(
        `remote error: ${decode(body.subarray(body[0] === TROUBLE ? 1 : 4))
          .replace(/\p{Cc}+/gu, " ")
          .trim()}`,
      );
    if (body.length > 0) yield body;
    at = end;
  }
}

/** Gives the answer, and where it came from if that is another place. */
function ask(process: Process, url: URL, body?: string): Promise<{ bytes: Uint8Array; movedTo?: string }> {
  const headers = new Headers(body ? { "Content-Type": `application/x-${SERVICE}-request` } : {});
  const request = { url, method: body ? "POST" : "GET", headers, body, statuses: { unreachable: 128, timeout: 128 } };
  return transfer(process, request, async (response, saveTo) => {
    const place = `'${url.origin}${url.pathname.replace(/(info\/refs|git-upload-pack)$/, "")}'`;
    if (response.status === 404) throw fatal(`repository ${place} not found`);
    if (response.status === 401) throw fatal(`Authentication failed for ${place}`);
    if (!response.ok) throw fatal(`unable to access ${place}: The requested URL returned error: ${response.status}`);
    if (!response.headers.get("Content-Type")?.startsWith(`application/x-${SERVICE}-`))
      throw fatal(`${place} does not speak git's smart HTTP protocol`);
    const pieces: Uint8Array[] = [];
    let size = 0;
    await saveTo({
      async write(bytes) {
        size += bytes.length;
        checkHeld(size, "the download (which --depth 1 may make smaller)");
        pieces.push(bytes);
      },
    });
    return { bytes: concatBytes(pieces), movedTo: response.redirected ? response.url : undefined };
  });
}

async function commitsToOffer(repository: Repository): Promise<Set<string>> {
  const peeled = [...(await repository.refs.list()).values()].map((id) => peel(repository, id, "commit"));
  const tips = (await Promise.all(peeled)).flatMap((id) => id ?? []);
  const offered = new Set(tips);
  for await (const { id } of walk(repository, tips)) if (offered.add(id).size > tips.length + MOST_OFFERED) break;
  return offered;
}

export async function openHttp(process: Process, address: string): Promise<Source> {
  const listing = readUrl(`${address.replace(/\/+$/, "")}/info/refs?service=${SERVICE}`);
  const { bytes, movedTo } = await ask(process, listing);
  const service = new URL(`../${SERVICE}`, movedTo ?? listing);
  // A password goes only to the server that it was given for.
  if (service.origin === listing.origin)
    Object.assign(service, { username: listing.username, password: listing.password });
  const [refs, peeled, abilities] = [new Map<string, string>(), new Map<string, string>(), new Set<string>()];
  for (const body of packetsOf(bytes)) {
    const [text = "", extras] = decode(body).trimEnd().split("\0");
    for (const ability of extras?.split(" ") ?? []) abilities.add(ability);
    const [, id = NO_ID, name = "", isPeeled] = /^([\da-f]{40}) (HEAD|refs\/[^^]+)(\^\{\})?$/.exec(text) ?? [];
    if (id !== NO_ID && isRefName(name)) (isPeeled ? peeled : refs).set(name, id);
  }
  if (abilities.has("object-format=sha256")) throw unavailable("a repository with SHA-256 ids");
  const head = [...abilities]
    .map((it) => /^symref=HEAD:(refs\/heads\/.+)/.exec(it)?.[1])
    .find((it) => it && isRefName(it));

  async function download(repository: Repository, wanted: string[], depth?: number): Promise<void> {
    if (!abilities.has("side-band-64k")) throw unavailable("a server without side-band-64k");
    const shallow = new Set(await repository.shallow());
    const wishes = WISHES.filter((wish) => abilities.has(wish)).join(" ");
    const wants = wanted.map((id, at) => `want ${id}${at === 0 ? ` ${wishes}` : ""}`);
    const limits = [...Array.from(shallow, (id) => `shallow ${id}`), ...(depth ? [`deepen ${depth}`] : [])];
    const haves = Array.from(await commitsToOffer(repository), (id) => `have ${id}`);
    const request = [
      [...wants, ...limits],
      [...haves, "done"],
    ]
      .map((part) => part.map(packet).join(""))
      .join("0000");
    const pieces: Uint8Array[] = [];
    for (const body of packetsOf((await ask(process, service, request)).bytes)) {
      if (body[0] === DATA) pieces.push(body.subarray(1));
      const [, undoes, id] =
        (body[0] !== DATA && body[0] !== PROGRESS && /^(un)?shallow ([\da-f]{40})/.exec(decode(body))) || [];
      if (id) undoes ? shallow.delete(id) : shallow.add(id);
    }
    await storePack(repository, concatBytes(pieces));
    await (shallow.size > 0 ? repository.writeState("shallow", lines(shallow)) : repository.removeState("shallow"));
    repository.rescan();
  }
  return { refs, peeled, head, download };
}
