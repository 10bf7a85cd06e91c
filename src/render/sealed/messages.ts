/** How the page looks where an output stands. Colours are CSS colours. */
export interface Theme {
  dark: boolean;
  color: string;
  background: string;
  fontFamily: string;
  fontSize: string;
}

/** What the page sends into a sealed frame. The first is always a theme. */
export type ToFrame = { type: "theme"; theme: Theme } | { type: "data"; data: unknown } | { type: "ping" };

/** What a sealed frame sends, if it is honest. */
export type FromFrame =
  | { type: "data"; data: unknown }
  | { type: "height"; height: number }
  | { type: "failed"; reason: string }
  | { type: "save"; image: Blob }
  | { type: "escape" | "pong" | "blocked" };

/** The global under which the bootstrap leaves the frame's port for the library. */
export const PORT_NAME = "sandtabPort";
/** The global function that `guardLoops` has loops call. */
export const LOOP_GUARD = "sandtabLoop";
