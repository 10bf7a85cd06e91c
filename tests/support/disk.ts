// A real directory handle, in the origin's private file system, and what another program would do to it. These functions
// refer to nothing outside themselves, so that a test in Node can run them in a page.

export function diskTools() {
  async function locate(root, path, create = false) {
    const names = path.split("/");
    let parent = root;
    for (const name of names.slice(0, -1)) parent = await parent.getDirectoryHandle(name, { create });
    return [parent, names.at(-1)];
  }

  async function write(root, files) {
    for (const [path, data] of Object.entries(files)) {
      const [parent, name] = await locate(root, path, true);
      if (name === "") continue;
      const stream = await (await parent.getFileHandle(name, { create: true })).createWritable();
      await stream.write(data);
      await stream.close();
    }
  }

  async function remove(root, path) {
    const [parent, name] = await locate(root, path);
    await parent.removeEntry(name, { recursive: true });
  }

  /** The text of every file outside the bin, and null for each empty folder. */
  async function read(folder, prefix = "") {
    const texts = {};
    for await (const [name, handle] of folder.entries()) {
      if (name === ".sandtab-bin" || name.endsWith(".crswap")) continue;
      if (handle.kind === "file") texts[prefix + name] = await (await handle.getFile()).text();
      else {
        const inner = await read(handle, `${prefix}${name}/`);
        Object.assign(texts, Object.keys(inner).length > 0 ? inner : { [`${prefix}${name}/`]: null });
      }
    }
    return texts;
  }

  const open = async (name) => (await navigator.storage.getDirectory()).getDirectoryHandle(name, { create: true });
  return { open, write, remove, read };
}
