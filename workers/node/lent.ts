import type { Lent } from "../javascript/modules/parts.js";

declare const lent: Lent;

export const { host, output, supervisor, mirror, beforeEffect, report, loader, guest, inspection, nextTask, Pending } =
  lent;
