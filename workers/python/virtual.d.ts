declare module "virtual:guest-files" {
  const sources: Record<string, string | Uint8Array<ArrayBuffer>>;
  export default sources;
}

declare module "*.wat" {
  const code: Uint8Array<ArrayBuffer>;
  export default code;
}
