/** Stands where text was cut. `Secrets` hides the piece of a secret that it finds beside one. */
export const CUT = "…";

/** At most this many characters from the start. Where the secrets are at hand, mask the text first. */
export const startOf = (text: string, most: number) =>
  text.length > most ? text.slice(0, most) + CUT : text;

/** At most this many characters from the end. */
export const endOf = (text: string, most: number) => (text.length > most ? CUT + text.slice(-most) : text);
