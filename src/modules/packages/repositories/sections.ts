/** A piece of a .repo file: one repository, or the comments between two. */
export interface Section {
  name?: string;
  text: string;
  /** By lower-case key. The lines of a long value are joined by line feeds. */
  options: Map<string, string>;
}

function optionsIn(text: string): Section["options"] {
  const plain = text.replaceAll("\r", "").replace(/^[ \t]*[#;].*\n?/gm, "");
  const pairs = plain.matchAll(/^([^\s=:[][^=:\n]*?)[ \t]*[=:](.*(?:\n[ \t]+\S.*)*)/gm);
  return new Map(
    [...pairs].map(([, key = "", value = ""]) => [
      key.toLowerCase(),
      value.trim().replace(/\s*\n\s*/g, "\n"),
    ]),
  );
}

/** The pieces add up to the whole text. Comments that end a section are taken to be about the next one. */
export function sectionsOf(text: string): Section[] {
  return text.split(/^(?=\[.*\])/m).flatMap((piece, at, all) => {
    const name = /^\[(.*)\]/.exec(piece)?.[1];
    const lines = piece.split(/(?<=\n)/);
    const last = lines.findLastIndex((line) => /^\s*[^\s#;]/.test(line));
    const comment = lines.findIndex((line, index) => index > last && line.trim() !== "");
    const end = name === undefined || comment < 0 || at === all.length - 1 ? lines.length : comment;
    const [own, rest] = [lines.slice(0, end).join(""), lines.slice(end).join("")];
    return [
      { name, text: own, options: optionsIn(own) },
      ...(rest ? [{ text: rest, options: new Map() }] : []),
    ];
  });
}

/** The file with `text` in the place of the first of `old`, or at its end. It is empty if no repository is left. */
export function withSection(sections: Section[], old: Section[], text = ""): string {
  if (text === "" && sections.every((one) => one.name === undefined || old.includes(one))) return "";
  const pieces = sections.map((one) => (one === old[0] ? text : old.includes(one) ? "" : one.text));
  const kept = pieces.join("");
  return old.length > 0 ? kept : `${kept}${kept === "" || kept.endsWith("\n") ? "" : "\n"}${text}`;
}
