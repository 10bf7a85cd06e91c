/** `withScripts` is set only for a frame of the script tier. A `file` of null is one that cannot be read. */
export type ToFile = { path: string; page: Blob; withScripts: boolean } | { wanted: string; file: Blob | null };

export type FromFile = { wanted: string } | { followed: string } | { hasScripts: true };
