import { unavailable } from "../../../system/errors.js";
import type { Environment } from "../../../system/process.js";
import { parseDate } from "../../common/dates/parse.js";
import { strftime } from "../../common/dates/strftime.js";
import { fixedZone, type Zone, zoneOf } from "../../common/dates/zones.js";
import { counted, fatal } from "../errors.js";
import type { Signature } from "../store/commits.js";

type Moment = Pick<Signature, "seconds" | "zone">;

const ISO = "%F %T %z";
const RFC = "%a, %-d %b %Y %T %z";
const STRICT = "%FT%T%:z";
const FORMATS: Record<string, string> = {
  default: "%a %b %-d %T %Y %z",
  iso: ISO,
  iso8601: ISO,
  "iso-strict": STRICT,
  "iso8601-strict": STRICT,
  rfc: RFC,
  rfc2822: RFC,
  short: "%F",
  raw: "%s %z",
  unix: "%s",
};

const now = () => Math.floor(Date.now() / 1e3);
const inZone = (seconds: number, zone: Zone): Moment => ({
  seconds,
  zone: strftime("%z", { seconds, nanos: 0 }, zone),
});

/** Reads the date for a new commit. With no text, it is now. */
export function readMoment(text: string | undefined, env: Environment): Moment {
  if (!text) return inZone(now(), zoneOf(env.TZ));
  const [, stamp] = /^(?:@(?=\d)|(?=\d{9}))(\d+)(?: [-+]\d{4})?$/.exec(text) ?? [];
  // Git's own format has the zone after the year.
  const ordered = text.replace(/(\d\d:\d\d:\d\d) (\d{4}) ([-+]\d{4})$/, "$2 $1 $3");
  const seconds = stamp ? Number(stamp) : parseDate(ordered, zoneOf(env.TZ))?.seconds;
  if (seconds === undefined || seconds < 0) throw fatal(`invalid date format: ${text}`);
  const [, hours, minutes = "00"] = /(?::\d\d ?|\d )([-+]\d\d):?(\d\d)?$/.exec(text) ?? [];
  if (hours) return { seconds, zone: hours + minutes };
  return /(Z|UTC|GMT)$/.test(text) ? { seconds, zone: "+0000" } : inZone(seconds, zoneOf(env.TZ));
}

/** Reads a limit such as "2.weeks.ago". As in git, a day without a time means this time of that day. */
export function readLimit(text: string, env: Environment): number {
  const spaced = text.replace(/(?<=\w)\.(?=[a-z])|(?<=[a-z])\./gi, " ");
  if (/^\d+ [a-z]+$/i.test(spaced) && parseDate(`${spaced} ago`, zoneOf(env.TZ)))
    return readLimit(`${spaced} ago`, env);
  const time = strftime(" %T", { seconds: now(), nanos: 0 }, zoneOf(env.TZ));
  return readMoment(/^\d{4}-\d\d-\d\d$/.test(text) ? text + time : spaced.replace(/^midnight$/, "00:00"), env).seconds;
}

function showAge(seconds: number): string {
  if (seconds < 0) return "in the future";
  const minutes = Math.round(seconds / 60);
  const hours = Math.round(minutes / 60);
  const days = Math.round(hours / 24);
  if (seconds < 90) return `${counted(seconds, "second")} ago`;
  if (minutes < 90) return `${counted(minutes, "minute")} ago`;
  if (hours < 36) return `${counted(hours, "hour")} ago`;
  if (days < 14) return `${counted(days, "day")} ago`;
  if (days < 70) return `${counted(Math.round(days / 7), "week")} ago`;
  if (days < 365) return `${counted(Math.round(days / 30), "month")} ago`;
  if (days >= 1825) return `${counted(Math.floor((days + 183) / 365), "year")} ago`;
  const months = Math.round((days * 12) / 365);
  return `${counted(Math.floor(months / 12), "year")}${months % 12 ? `, ${counted(months % 12, "month")}` : ""} ago`;
}

/** `style` is a value of --date. */
export function showMoment({ seconds, zone }: Moment, style: string, env: Environment): string {
  if (style === "relative") return showAge(now() - seconds);
  const [, name = "", local, custom] = /^(.*?)((?:^|-)local)?(?::(.*))?$/s.exec(style) ?? [];
  const known = Object.hasOwn(FORMATS, name) ? FORMATS[name] : undefined;
  const format = name === "format" ? custom : local && /^(default)?$/.test(name) ? "%a %b %-d %T %Y" : known;
  if (format === undefined) throw unavailable(`the date format '${style}'`);
  const offset = Math.trunc(Number(zone) / 100) * 3600 + (Number(zone) % 100) * 60;
  return strftime(format, { seconds, nanos: 0 }, local ? zoneOf(env.TZ) : fixedZone(offset));
}
