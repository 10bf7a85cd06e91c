/** The service worker's cache of what draws charts, widgets and media. */
export const LIVE_CACHE = "sandtab-live";
