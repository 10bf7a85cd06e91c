import { OutputArea } from "sandtab/render";

function element(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

/** Draws the conversation. Messages only grow, so each part is drawn once and then kept up to date. */
export class Transcript {
  #root;
  #kit;
  #parts = new Map();
  /** By call id, the output of calls whose part has not been drawn yet, or is still running. */
  #outputs = new Map();

  constructor(root, kit) {
    this.#root = root;
    this.#kit = kit;
  }

  /** Where a call's output goes while its code runs. */
  outputsOf(callId) {
    return this.#placeOf(callId).area;
  }

  show(messages) {
    messages.forEach(({ role, parts }, position) => {
      parts.forEach((part, index) => {
        if (part.type !== "text" && !part.toolCallId) return;
        const key = `${position}:${index}`;
        if (!this.#parts.has(key)) {
          const item = this.#root.appendChild(element("li", { className: part.toolCallId ? "call" : role }));
          this.#parts.set(key, part.toolCallId ? this.#call(item) : this.#text(item, role));
        }
        this.#parts.get(key)(part);
      });
    });
  }

  #placeOf(callId) {
    if (!this.#outputs.has(callId)) {
      const host = element("div");
      this.#outputs.set(callId, { host, area: new OutputArea(host) });
    }
    return this.#outputs.get(callId);
  }

  #call(item) {
    const [code, failure] = [element("pre"), element("p", { className: "problem" })];
    item.append(code, failure);
    let isDone = false;
    return ({ toolCallId, input, output, errorText }) => {
      if (isDone) return;
      code.textContent = input?.code ?? "";
      failure.textContent = errorText ?? output?.error ?? "";
      const { host } = this.#placeOf(toolCallId);
      if (!host.isConnected) item.append(host);
      isDone = Boolean(output ?? errorText);
      // Some servers give the same id to a call of a later turn.
      if (isDone) this.#outputs.delete(toolCallId);
    };
  }

  #text(item, role) {
    let isDone = false;
    return async ({ text, state }) => {
      if (isDone) return;
      item.textContent = text;
      isDone = state !== "streaming";
      if (!isDone || role === "user") return;
      // The model's words are no more trusted than its code's output, so the same renderer shows them.
      const markdown = text.replace(/!?\[([^[\]]*)\]\(<?sandbox:[^\n)]*\)/g, "$1");
      const host = element("div");
      item.replaceChildren(host);
      new OutputArea(host).push({ output_type: "display_data", data: { "text/markdown": markdown }, metadata: {} });
      for (const file of await this.#kit.linkedFiles(text)) {
        const href = URL.createObjectURL(file);
        item.append(element("a", { href, download: file.name, textContent: `Download ${file.name}` }));
      }
    };
  }
}
