import type { Draft } from "../draft.ts";

/** The fields that we read. They come from a file, so each is checked before use. */
export interface Hardware {
  Xname?: unknown;
  ExtraProperties?: { Role?: unknown; SubRole?: unknown; Aliases?: unknown } | null;
}

/** The hardware in a dump of CSM's System Layout Service, or in a list from it. Undefined for other text. */
export function parseSls(text: string): Hardware[] | undefined {
  if (!text.includes('"Xname"')) return undefined;
  try {
    const json = JSON.parse(text);
    const items: Hardware[] = Array.isArray(json) ? json : Object.values(json.Hardware);
    return items.every((item) => typeof item.Xname === "string") ? items : undefined;
  } catch {
    // The YAML reader comes next, and says where the text goes wrong.
    return undefined;
  }
}

/** Nodes go by their first alias, in the groups that CFS would give them. Switches and cables have no role. */
export function readSls(draft: Draft, hardware: Hardware[], file: string): void {
  const nodes = hardware.flatMap(({ Xname, ExtraProperties }) => {
    const { Role, SubRole, Aliases } = ExtraProperties ?? {};
    if (typeof Role !== "string") return [];
    const name = String((Array.isArray(Aliases) && Aliases[0]) || Xname);
    return [{ name, xname: String(Xname), role: Role, subRole: SubRole }];
  });
  for (const { name, xname, role, subRole } of nodes.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    draft.addHosts(draft.group(role), name, { file }, new Map([["xname", xname]]));
    if (subRole) draft.addHosts(draft.group(`${role}_${subRole}`), name, { file });
  }
}
