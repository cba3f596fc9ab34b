/** An option that a section must have, with one of these values if there are any. */
export interface Condition {
  option: string;
  values: string[];
}

export interface IniEdit {
  section?: string;
  section_has_values?: Condition[];
  option?: string;
  values: string[];
  state: "present" | "absent";
  exclusive: boolean;
  no_extra_spaces: boolean;
  ignore_spaces: boolean;
  allow_no_value: boolean;
  modify_inactive_option: boolean;
}

/** What the line gives this option, which may be commented out. */
function assignmentIn(line: string, option: string): { value: string; isActive: boolean } | undefined {
  const [lead = "", comment] = /^[ \t]*([#;]?)[ \t]*/.exec(line) ?? [];
  const isActive = !comment || line.trimStart().startsWith(option);
  const text = isActive ? line.replace(/^[ \t]+/, "") : line.slice(lead.length);
  const match = text.startsWith(option) && /^[ \t]*(?:=[ \t]*(.*))?$/s.exec(text.slice(option.length));
  return match ? { value: match[1] ?? "", isActive } : undefined;
}

const spell = ({ no_extra_spaces }: IniEdit, option: string, value: string) =>
  option + (no_extra_spaces ? "=" : " = ") + value;

const meets = (lines: string[], { option, values }: Condition) =>
  lines.some((line) => {
    const found = assignmentIn(line, option);
    return found && (values.length === 0 || values.includes(found.value));
  });

/** The first section that fits, with its heading. With no name, it is what comes before any heading. */
function findSection(lines: string[], edit: IniEdit): { start: number; end: number } | undefined {
  const name = edit.section?.trim();
  const isHeading = (line: string) =>
    line.startsWith("[") &&
    line.slice(1).trimStart().startsWith(`${name}`) &&
    /^\s*\]/.test(line.slice(1).trimStart().slice(name?.length));
  const starts = name ? lines.flatMap((line, at) => (isHeading(line) ? at : [])) : [-1];
  return starts
    .map((start) => {
      let end = start + 1;
      while (end < lines.length && !lines[end]?.startsWith("[")) end++;
      return { start: Math.max(start, 0), end };
    })
    .find(({ start, end }) =>
      (edit.section_has_values ?? []).every((one) => meets(lines.slice(start, end), one)),
    );
}

/** Lines that have a wanted value keep it, other lines of the option take the rest, and what is left is added. */
function setOption(section: string[], option: string, edit: IniEdit): { lines: string[]; msg: string } {
  const { allow_no_value: mayBeBare, exclusive } = edit;
  const missing = [...edit.values];
  const own = section.flatMap((line, at) => {
    const found = assignmentIn(line, option);
    return found && (found.isActive || edit.modify_inactive_option) ? { ...found, at } : [];
  });
  const lines: (string | undefined)[] = [...section];
  const settled = new Set<number>();
  let hasBare = false;
  for (const { at, value, isActive } of own) {
    const isWanted = missing.includes(value);
    const isLast = missing.length === 0 && mayBeBare;
    if (!isWanted && !isLast) continue;
    const isBare = isLast || (mayBeBare && value === "");
    if (isWanted) missing.splice(missing.indexOf(value), 1);
    if (!(edit.ignore_spaces && isActive && (isWanted || value === "")))
      lines[at] = isBare ? option : spell(edit, option, value);
    hasBare ||= isBare;
    settled.add(at);
    if (isLast) break;
  }
  for (const { at } of exclusive && !mayBeBare ? own.filter(({ at }) => !settled.has(at)) : []) {
    const value = missing.shift();
    lines[at] = value === undefined ? undefined : spell(edit, option, value);
  }
  const kept = lines.filter((line) => line !== undefined);
  const bare = mayBeBare && !hasBare ? [option] : [];
  const added = missing.length > 0 ? missing.map((value) => spell(edit, option, value)) : bare;
  const end = kept.findLastIndex((line) => !/^[ \t]*([#;].*)?$/s.test(line)) + 1;
  return {
    lines: kept.toSpliced(end, 0, ...added),
    msg: added.length > 0 ? "option added" : "option changed",
  };
}

function newSection(edit: IniEdit): { lines: string[]; msg: string } {
  const { section, option, allow_no_value, section_has_values: conditions = [] } = edit;
  const linesFor = ({ option, values }: Condition) =>
    values.length === 0 && allow_no_value ? [option] : values.map((value) => spell(edit, option, value));
  const required = conditions.flatMap((one) => (one.option === option && !edit.exclusive ? one.values : []));
  const own = option ? linesFor({ option, values: [...new Set([...edit.values, ...required])] }) : [];
  return {
    lines: [`[${section}]`, ...conditions.filter((one) => one.option !== option).flatMap(linesFor), ...own],
    msg: own.length > 0 ? "section and option added" : "only section added",
  };
}

function editSection(section: string[], edit: IniEdit): { lines: string[]; msg: string } {
  const { option, state, exclusive, values } = edit;
  if (!option)
    return state === "absent" ? { lines: [], msg: "section removed" } : { lines: section, msg: "" };
  if (state === "present") return setOption(section, option, edit);
  const goes = (line: string) => {
    const found = assignmentIn(line, option);
    return found?.isActive && (exclusive || values.includes(found.value));
  };
  return { lines: section.filter((line) => !goes(line)), msg: "option changed" };
}

/** The lines, without their ends, once they are edited. `msg` says what changed, if anything did. */
export function editIni(lines: string[], edit: IniEdit): { lines: string[]; msg: string } {
  const found = findSection(lines, edit);
  if (!found && edit.state === "absent") return { lines, msg: "" };
  const { start, end } = found ?? { start: lines.length, end: lines.length };
  const edited = found ? editSection(lines.slice(start, end), edit) : newSection(edit);
  return { lines: [...lines.slice(0, start), ...edited.lines, ...lines.slice(end)], msg: edited.msg };
}
