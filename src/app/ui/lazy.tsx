import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { useEffect } from "preact/hooks";
import { attempt } from "../notices/notices.js";

/** A component whose code loads when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  const loaded = signal<FunctionComponent<Props>>();
  return (props) => {
    useEffect(() => {
      attempt(async () => {
        loaded.value = await load();
      });
    }, []);
    const View = loaded.value;
    return View ? <View {...props} /> : null;
  };
}
