import { cached } from "../cache.ts";
import { fail } from "../error.ts";

const USUAL = {
  trim_blocks: true,
  lstrip_blocks: false,
  variable_start_string: "{{",
  variable_end_string: "}}",
  block_start_string: "{%",
  block_end_string: "%}",
  comment_start_string: "{#",
  comment_end_string: "#}",
};

const literal = (text: string) => text.replace(/[^\w\s]/g, "\\$&");

function settingsOf(line: string): typeof USUAL {
  const settings = { ...USUAL };
  for (const setting of line === "" ? [] : line.split(",")) {
    const [, name = "", written = ""] = /^\s*(\w+)\s*:\s*(.*?)\s*$/.exec(setting) ?? [];
    const text = /^(["'])([^\\]+)\1$/.exec(written)?.[2];
    const flag = /^(?:true|false)$/i.exec(text ?? written)?.[0].toLowerCase();
    const value = name.endsWith("_blocks") ? flag && flag === "true" : text;
    if (!Object.hasOwn(USUAL, name) || value === undefined) {
      fail(
        `the #jinja2 setting ${setting.trim()} is not supported`,
        "trim_blocks and lstrip_blocks can be True or False, and variable_start_string and its kin a text in quotes",
      );
    }
    Object.assign(settings, { [name]: value });
  }
  return settings;
}

/** How tags are spelt, from what follows `#jinja2:` on a template's first line. */
export const dialectOf = cached((line) => {
  const settings = settingsOf(line);
  const openers = new Map<string, "output" | "block" | "comment">([
    [settings.variable_start_string, "output"],
    [settings.block_start_string, "block"],
    [settings.comment_start_string, "comment"],
  ]);
  if (openers.size < 3) fail("variables, blocks and comments must each start differently");
  const longestFirst = [...openers.keys()].sort((a, b) => b.length - a.length);
  const [output, block, comment] = [
    literal(settings.variable_end_string),
    literal(settings.block_end_string),
    literal(settings.comment_end_string),
  ];
  const blockEnd = `\\+${block}|-${block}\\s*|${block}`;
  return {
    ...settings,
    line,
    openers,
    opener: new RegExp(`(${longestFirst.map(literal).join("|")})([-+]?)`, "g"),
    outputEnd: new RegExp(`-${output}\\s*|${output}`, "y"),
    blockEnd: new RegExp(blockEnd, "y"),
    commentEnd: new RegExp(`\\+${comment}|-${comment}\\s*|${comment}`, "g"),
    raw: new RegExp(`\\s*raw\\s*(?:-${block}\\s*|${block})`, "y"),
    rawEnd: new RegExp(`${literal(settings.block_start_string)}([-+]?)\\s*endraw\\s*(${blockEnd})`, "g"),
  };
});

export type Dialect = ReturnType<typeof dialectOf>;
