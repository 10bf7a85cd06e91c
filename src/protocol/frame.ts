// What the host and a frame's own thread say to each other. Guest code never runs on that thread.

/**
 * Each is answered with the current signals. "raise" first revokes the one that stops guest code and makes a new one,
 * and "hurry" does the same to the one that only a save heeds.
 */
export type FrameCommand = "ping" | "raise" | "hurry";

export type FrameReport =
  | { type: "signal"; url: string; hurryUrl: string; raised: boolean }
  /** The page's own policy, which a srcdoc frame inherits, refused something that the frame needs. */
  | { type: "blocked"; what: string };
