import { type ICallbacks, put_buffers } from "@jupyter-widgets/base";
import { fromByteArray, toByteArray } from "base64-js";
import type { WidgetPatch } from "../../../protocol/widgets.js";
import type { FromWidgetFrame } from "../messages.js";

type Binary = ArrayBuffer | ArrayBufferView;
type Sent = { method: string; state?: WidgetPatch["state"]; buffer_paths?: (string | number)[][]; content?: unknown };

/** The attributes with their binary parts in place, as a model takes them. */
export function decode({ state, buffers = [] }: WidgetPatch): Record<string, never> {
  const decoded = structuredClone(state) as Record<string, never>;
  const paths = buffers.map(({ path }) => path);
  if (paths.flat().some((step) => step in Object.prototype)) throw new Error("its state is malformed");
  put_buffers(
    decoded,
    paths,
    buffers.map(({ data }) => toByteArray(data)),
  );
  return decoded;
}

function bytesOf(buffer: Binary): Uint8Array {
  if (!ArrayBuffer.isView(buffer)) return new Uint8Array(buffer);
  return new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength).slice();
}

/** What one of Jupyter's models takes for its line to the kernel. */
export class Comm {
  #listener?: (message: object) => void;

  constructor(
    readonly comm_id: string,
    private readonly post: (message: FromWidgetFrame) => void,
  ) {}

  on_msg(listener: (message: object) => void): void {
    this.#listener = listener;
  }

  on_close(): void {}

  close(): void {}

  send(data: Sent, callbacks?: ICallbacks, _metadata?: object, binary: Binary[] = []): string {
    const [id, bytes] = [this.comm_id, binary.map(bytesOf)];
    if (data.method === "custom") this.post({ type: "custom", id, content: data.content, buffers: bytes });
    else {
      const buffers = bytes.map((part, index) => ({
        encoding: "base64",
        path: data.buffer_paths?.[index] ?? [],
        data: fromByteArray(part),
      }));
      this.post({ type: "change", id, patch: { state: data.state ?? {}, buffers } });
    }
    // The model would hold further changes until the kernel is idle. The page does that instead, for all views at once.
    queueMicrotask(() => callbacks?.iopub?.status?.({ content: { execution_state: "idle" } } as never));
    return "";
  }

  receive(data: Sent, buffers: DataView[] = []): void {
    this.#listener?.({ content: { data }, buffers });
  }
}
