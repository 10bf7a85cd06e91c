import { md5, sha1 } from "@noble/hashes/legacy.js";
import { sha224, sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import type { Program } from "../../system/process.js";
import { base64 } from "./base64.js";
import { checksumProgram, cksum } from "./checksums.js";
import { iconv } from "./iconv.js";
import { od } from "./od.js";
import { strings } from "./strings.js";
import { xxd } from "./xxd.js";

export const programs: Record<string, Program> = {
  base64,
  cksum,
  iconv,
  md5sum: checksumProgram("MD5", md5),
  od,
  sha1sum: checksumProgram("SHA1", sha1),
  sha224sum: checksumProgram("SHA224", sha224),
  sha256sum: checksumProgram("SHA256", sha256),
  sha384sum: checksumProgram("SHA384", sha384),
  sha512sum: checksumProgram("SHA512", sha512),
  strings,
  xxd,
};
