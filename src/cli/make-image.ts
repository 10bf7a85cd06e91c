import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { serialize } from "node:v8";
import { gzipSync } from "fflate";
import type { ImageJob } from "../protocol/image-job.js";

const TIMEOUT_MS = 600_000;
/** Keeps the packages that are imported from this machine's files and programs. Node 22.13 renamed it. */
const CONFINEMENT = ["--permission", "--experimental-permission"].find((flag) =>
  process.allowedNodeEnvironmentFlags.has(flag),
);

/**
 * Gives a shared image as it is shipped. The same job and Node always give the same bytes. They are gzipped here
 * because static hosts compress only the types of file that they know.
 * `maker` is the script of workers/image-maker.
 */
export async function makeImage(maker: string, job: ImageJob): Promise<Uint8Array> {
  const options = { env: { TZ: "UTC" }, encoding: "buffer", maxBuffer: Infinity, timeout: TIMEOUT_MS } as const;
  const running = promisify(execFile)(process.execPath, [`${CONFINEMENT}`, "--no-warnings", "-e", maker], options);
  // A program that ends early breaks the pipe, and its own error says more.
  running.child.stdin?.on("error", () => {}).end(serialize(job));
  const { stdout } = await running.catch(({ stderr, killed }) => {
    const reason = killed ? "it took too long" : String(stderr).trim().slice(-2000);
    throw new Error(`Python's image could not be made: ${reason}`);
  });
  return gzipSync(stdout, { mtime: 0 });
}
