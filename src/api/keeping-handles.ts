import type { Guard } from "../async/guard.js";
import type { Sandbox } from "../protocol/api.js";
import type { Core } from "./core.js";

export function keepingHandles(core: Core, guard: Guard): Pick<Sandbox, "archive" | "folders"> {
  const archive = () => core.keeping().then((it) => it.archiveApi);
  const folders = () => core.keeping().then((it) => it.foldersApi);
  return {
    archive: {
      list: (filter) => guard(async () => (await archive()).list(filter)),
      read: (id) => guard(async () => (await archive()).read(id)),
      keep: (item) => guard(async () => (await archive()).keep(item)),
      discard: (workspace, path) => guard(async () => (await archive()).discard(workspace, path)),
      restore: (id, path) => guard(async () => (await archive()).restore(id, path)),
      remove: (ids) => guard(async () => (await archive()).remove(ids)),
      move: (workspace, paths) => guard(async () => (await archive()).move(workspace, paths)),
    },
    folders: {
      open: (handle) => guard(async () => (await folders()).open(handle)),
      list: () => guard(async () => ((await core.hasRows("folders")) ? (await folders()).list() : [])),
      reconnect: (workspace) => guard(async () => (await folders()).reconnect(workspace)),
      browse: (workspace, options) => guard(async () => (await folders()).browse(workspace, options)),
    },
  };
}
