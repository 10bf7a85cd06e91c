/** Whether an entry of `packages` is the URL of a wheel, as opposed to a name in the lock file. */
export function isWheelUrl(entry: string): boolean {
  return /\.whl($|[?#])/.test(entry);
}
