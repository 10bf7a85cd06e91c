declare module "virtual:guest-files" {
  const sources: Record<string, string>;
  export default sources;
}
