import { type Command, sh } from "../../../base/shell.ts";
import type { PlannedSetting } from "../../../changes/setting/change.ts";
import { library } from "../../../host/shell.ts";
import { field, text } from "../../fields.ts";
import { checkedSetting } from "../checked-setting.ts";
import readSource from "./read.sh?raw";
import type { Tables } from "./tables.ts";
import writeSource from "./write.sh?raw";

/** A change to the account files, once it has been entered in `tables`. */
export function accountSetting(tables: Tables, setting: Omit<PlannedSetting, "kind">): PlannedSetting {
  const writing = (script: Command) => sh`${library(writeSource)}${script}`;
  return checkedSetting(library(readSource), {
    ...setting,
    apply: writing(setting.apply),
    restore: setting.restore && writing(setting.restore),
    predicts: tables.prediction,
  });
}

const textLike = (form: RegExp, expected: string) => (help: string) =>
  field("text", help, expected, (value) => {
    const given = text(help).check(value).value;
    return given !== undefined && form.test(given) ? given : undefined;
  });

export const nameField = textLike(
  /^[^-+:,/\s][^:,/\n]*(?<!\s)$/,
  "a name with no colon, comma or slash, which does not begin with a sign",
);

/** For one field of an account file. */
export const columnField = textLike(/^[^:\r\n]*$/, "one line of text with no colon");

export const absolutePathField = textLike(/^\/[^:\r\n]*$/, "an absolute path with no colon");

export const umaskField = textLike(/^[0-7]{1,4}$/, 'octal digits in quotes, as in "027"');
