// What the host and a frame's own thread say to each other. Guest code never runs on that thread.

/** Each is answered with the current signal. "raise" revokes the signal and makes a new one first. */
export type FrameCommand = "ping" | "raise";

export type FrameReport =
  | { type: "signal"; url: string; raised: boolean }
  /** The page's own policy, which a srcdoc frame inherits, refused something that the frame needs. */
  | { type: "blocked"; what: string };
