export interface MimeBundle {
  data: Record<string, unknown>;
  metadata: Record<string, unknown>;
}

export type StreamName = "stdout" | "stderr";

/** An nbformat 4 output. `output_type` is open to new members. */
export type Output =
  | { output_type: "stream"; name: StreamName; text: string }
  | ({ output_type: "display_data" } & MimeBundle)
  | ({ output_type: "execute_result"; execution_count: number } & MimeBundle)
  | { output_type: "error"; ename: string; evalue: string; traceback: string[] };

/** A change to outputs already shown. `output_type` is open to new members. */
export type OutputEdit =
  | { output_type: "clear_output"; wait: boolean }
  | ({ output_type: "update_display_data"; display_id: string } & MimeBundle);

/** nbformat has no field for a display's id, so a display that can be updated holds it in `metadata` under this key. */
export const DISPLAY_ID = "display_id";

/** Stands where a worker dropped output past the cap. */
export interface OutputGap {
  output_type: "gap";
  chars: number;
}

/** What a worker streams to the host. */
export type GuestOutput = Exclude<Output, { output_type: "execute_result" | "error" }> | OutputEdit | OutputGap;

/** Roughly what a bundle costs to hold, in characters. */
export function bundleSize({ data, metadata }: MimeBundle): number {
  let size = JSON.stringify(metadata).length;
  for (const [type, value] of Object.entries(data)) {
    size += type.length + (typeof value === "string" ? value : (JSON.stringify(value) ?? "")).length;
  }
  return size;
}
