/** What views need to know of standard output or standard error. */
export interface Stream {
  isTTY?: boolean;
  columns?: number;
}

const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  inverse: [7, 27],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
} as const;

export type Tone = keyof typeof CODES;

/** A function for each tone, and the width to wrap at. */
export type Style = Record<Tone, (text: string) => string> & { coloured: boolean; width: number };

function makeStyle(coloured: boolean, width: number): Style {
  const painters = Object.entries(CODES).map(([tone, [on, off]]) => [
    tone,
    (text: string) => (coloured && text ? `\x1b[${on}m${text}\x1b[${off}m` : text),
  ]);
  return { ...Object.fromEntries(painters), coloured, width };
}

export function styleFor({ isTTY, columns }: Stream, env = process.env): Style {
  const wanted = env.FORCE_COLOR ? env.FORCE_COLOR !== "0" : isTTY === true && env.TERM !== "dumb";
  // A serial console reports no size.
  return makeStyle(wanted && !env.NO_COLOR, isTTY ? columns || 80 : Infinity);
}

/** The same style, for text that will be indented by `columns`. */
export function narrowed(style: Style, columns: number): Style {
  return { ...style, width: style.width - columns };
}
