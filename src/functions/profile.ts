import type { Policy, Profile, SandboxOptions } from "../protocol/api.js";
import type { Offer } from "./offer.js";

type Facts = Pick<Profile, "language" | "timeoutMs"> & Required<Pick<Policy, "network" | "memoryLimitMb">>;

export function profileOf(
  { language, timeoutMs, network, memoryLimitMb }: Facts,
  { indexes, name, persist }: Pick<SandboxOptions, "indexes" | "name" | "persist">,
  offer: Offer | undefined,
): Profile {
  return {
    ...(persist && { storedAs: name ?? "default" }),
    language,
    ...(language && { timeoutMs }),
    network: structuredClone(network),
    memoryLimitMb,
    pypi: indexes?.pypi !== undefined && (indexes.allow?.slice() ?? true),
    npm: indexes?.npm !== undefined && (indexes.allow?.slice() ?? true),
    manual: offer?.manual(language) ?? "",
  };
}
