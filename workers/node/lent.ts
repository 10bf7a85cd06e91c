import type { Lent } from "../javascript/modules/parts.js";

declare const lent: Lent;

export const { host, output, supervisor, mirror, beforeEffect, report, loader, guest, inspection, Pending } = lent;
export const { intrinsics, loop, nextTask, outside, parts, services, startImmediate, volumes } = lent;

/** It is loaded by the time that child_process has been imported. */
export const systemPart = () => parts.need("javascript-system");
