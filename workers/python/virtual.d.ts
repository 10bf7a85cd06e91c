declare module "virtual:guest-files" {
  const deflated: string;
  export default deflated;
}

declare module "*.wat" {
  const code: Uint8Array<ArrayBuffer>;
  export default code;
}
