/** The path and the folders above it, from the top. The root is the empty text. */
export function atOrAbove(path: string): string[] {
  return [...path.matchAll(/\/|$/g)].map(({ index }) => path.slice(0, index));
}
