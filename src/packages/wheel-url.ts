/** Whether an entry of `packages` is the path or URL of a wheel, as opposed to a requirement such as `name @ url`. */
export function isWheelUrl(entry: string): boolean {
  return /\.whl($|[?#])/.test(entry) && !/^[\w.-]+\s*(\[[^\]]*\]\s*)?@\s*(\w+:|\.*\/|[^/]*$)/.test(entry);
}
