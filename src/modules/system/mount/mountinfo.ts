import { unescaped } from "./fstab.ts";

// A name may hold any byte but these, such as one that JavaScript takes for white space or a line's end.
const ROW = /^\d+ \d+ (\d+:\d+) ([^ ]+) ([^ ]+) ([^ ]+).*? - ([^ ]+) ([^ ]*) (.*)$/s;

/** The rows of /proc/PID/mountinfo, oldest first. `flags` are the mount's options, and `options` its file system's. */
export function parseMountinfo(text: string) {
  return text.split("\n").flatMap((line) => {
    const [, device = "", root = "", point = "", flags = "", type, source = "", options = ""] =
      ROW.exec(line) ?? [];
    if (!type) return [];
    return {
      device,
      root: unescaped(root),
      point: unescaped(point),
      flags,
      options,
      type,
      source: unescaped(source),
    };
  });
}
