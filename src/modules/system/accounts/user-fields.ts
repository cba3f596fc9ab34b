import { type ArgsOf, field, flag, integer, oneOf, text, textList } from "../../fields.ts";
import { pathField } from "../../files/common/paths.ts";
import { absolutePathField, columnField, nameField, umaskField } from "./setting.ts";

const days = (help: string) => integer(`${help} -1 is no limit.`).optional();

const expires = field(
  "any",
  "When it expires, in seconds since 1970. Below 0 is never.",
  "a number of seconds",
  (value) => {
    const seconds = Number(text("").check(value).value?.trim() || Number.NaN);
    return Number.isFinite(seconds) ? seconds : undefined;
  },
);

export const userFields = {
  name: nameField("The user.").alias("user"),
  state: oneOf(["present", "absent"], "Whether it should exist.").default("present"),
  uid: integer("Its number. By default, a new user gets the next free one.").optional(),
  non_unique: flag("Allow a uid that another user has.").default(false),
  system: flag("Take a new user's number from the system range.").default(false),
  uid_min: integer("In place of UID_MIN in login.defs.").optional(),
  uid_max: integer("In place of UID_MAX in login.defs.").optional(),
  group: text("Its first group, by name or number.").optional(),
  groups: textList("Its other groups. It leaves those that are not listed.").optional(),
  append: flag("Only join the listed groups, and leave none.").default(false),
  comment: columnField("Its description.").optional(),
  shell: columnField("Its login shell.").optional(),
  home: absolutePathField("Its home folder.").optional(),
  create_home: flag("Make the home if it is missing.").alias("createhome").default(true),
  move_home: flag("Move the old home to the new place.").default(false),
  skeleton: pathField("The folder that a new home is a copy of.").optional(),
  umask: umaskField("Gives a new home's mode, unless login.defs has HOME_MODE.").optional(),
  password: columnField("Its password's hash, as /etc/shadow has it.").optional(),
  update_password: oneOf(["always", "on_create"], "When password is set.").default("always"),
  password_lock: flag("Lock or unlock the password.").optional(),
  password_expire_min: days("Days before the password may be changed again."),
  password_expire_max: days("Days before it must be changed."),
  password_expire_warn: days("Days of warning before that."),
  password_expire_account_disable: days("Days after that until the account is disabled."),
  expires: expires.optional(),
  generate_ssh_key: flag("Make an SSH key, if it has none.").default(false),
  ssh_key_type: oneOf(["rsa", "ecdsa", "ed25519"], "The key's type.").default("rsa"),
  ssh_key_bits: integer("Its size; by default 3072 for rsa and 256 for ecdsa.").optional(),
  ssh_key_file: pathField("Its file, from the home; by default .ssh/id_TYPE.").optional(),
  ssh_key_comment: text('Its comment; by default "ansible-generated on HOST".').optional(),
  ssh_key_passphrase: text("Its passphrase.").optional(),
  remove: flag("With state: absent, remove the home and the mailbox too.").default(false),
  force: flag("Remove a user who is logged in, or a home that is another's. Replace an SSH key.").default(
    false,
  ),
  local: flag("Look for it only in /etc/passwd, and not in a directory.").default(false),
};

export type UserArgs = ArgsOf<typeof userFields>;
