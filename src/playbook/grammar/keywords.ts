import { Float } from "../../base/values/value.ts";
import type { Located } from "../load/located.ts";
import { ORDERS } from "../model.ts";
import {
  anything,
  choice,
  conditions,
  count,
  duration,
  flag,
  group,
  kind,
  part,
  plugin,
  prose,
  readShaped,
  readText,
  reference,
  templated,
  text,
  texts,
  variableName,
  variables,
} from "./keyword-kinds.ts";

const tasks = (help: string) => part(reference("tasks"), help);

const list = kind({ type: ["array", "string"] }, (at) => readShaped(at, "a list", Array.isArray));

const environment = kind({ type: ["object", "array", "string"] }, (at) =>
  at.oneOrMany().flatMap((one) => readShaped(one, "a mapping", (value) => value instanceof Map) ?? []),
);

const collections = kind(reference("texts"), (at) =>
  at.oneOrMany().flatMap((one) => {
    const isName = typeof one.value === "string" && /^\w+\.\w+$/.test(one.value);
    return isName ? String(one.value) : (one.mustBe("a collection's name, as in community.general") ?? []);
  }),
);

const percentage = kind({ type: ["number", "string"] }, (at) => {
  const written = at.value instanceof Float ? at.value.value : at.value;
  const number = /^\d+(\.\d+)?%?$/.test(String(written)) ? Number.parseFloat(String(written)) : Number.NaN;
  return number <= 100 ? number : at.mustBe("a number from 0 to 100");
});

const batchSize = templated(
  kind<number | string>({}, (at) => {
    const size = typeof at.value === "object" ? "" : String(at.value);
    if (/^\d+(\.\d+)?%$/.test(size)) return size;
    if (!/^-?\d+$/.test(size)) return at.mustBe("a number of hosts or a percentage, as in 2 or 25%");
    return Number(size) > 0 ? Number(size) : "100%";
  })(""),
);

function readHosts(at: Located): string | undefined {
  const patterns = at.oneOrMany().map(readText);
  if (patterns.includes(undefined)) return undefined;
  return patterns.join(",").trim() || at.refuse('"hosts" is empty', "name a group, a host or all");
}

/** What every step takes, includes and `meta` too. */
const STEP = {
  name: text("What it does, in the operator's words."),
  when: conditions("Expressions that must all hold."),
  tags: part({ type: ["string", "number", "array"] }, "Labels for --tags and --skip-tags."),
  vars: variables("Variables for it and all that it holds."),
  run_once: templated(flag("Run on the first host of the batch, and give all the result.")),
  no_log: templated(flag("Keep arguments and results out of the output and the journal.")),
  collections: collections("The collections in which to look for a module with a short name."),
};

/** What a play, role, import or block hands down to its tasks. */
export const INHERITED = {
  ...STEP,
  become: templated(flag("Run through sudo.")),
  become_user: text("The user to become; root by default."),
  become_method: templated(
    plugin(["sudo"], "How to become another user.", "or log in as that user, with remote_user"),
  ),
  remote_user: text("The user to log in as."),
  port: templated(count(1, "The port of the host's SSH server.")),
  connection: templated(
    plugin(["ssh", "smart", "paramiko", "paramiko_ssh", "local"], "How to reach the host."),
  ),
  delegate_facts: templated(flag("Give the facts that it sets to the host of delegate_to.")),
  module_defaults: part({ type: ["object", "array"] }, "Default arguments, by module or group/NAME."),
  debugger: choice(["never"], "There is no debugger.", "run with --step"),
  delegate_to: text("Run on this host instead, with the variables of the original one."),
  environment: environment("Environment variables for commands."),
  check_mode: templated(flag("false: run also in a dry run. true: never change anything.")),
  diff: templated(flag("Whether to show what changes in a file.")),
  ignore_errors: templated(flag("Go on after a failure.")),
  ignore_unreachable: templated(flag("Go on if the host cannot be reached.")),
  any_errors_fatal: templated(flag("A failure on one host stops all.")),
  timeout: templated(duration("The time limit of a task; 10 minutes by default.")),
  throttle: templated(count(0, "The most hosts to run a task on at once.")),
  guard: flag(
    "It only reads, and runs again just before the next change if a prompt or a resume came between.",
  ),
  notify: texts("Handlers to run if something changed, by name or topic."),
};

export const LOOP = {
  loop: list("Run once for each item of a list."),
  with_list: list("The same as loop."),
  with_items: anything("Like loop, with lists in the list flattened by one level."),
  with_dict: anything("Run once for each entry of a mapping, as item.key and item.value."),
  with_nested: anything("Run once for each way to take one item from each of these lists."),
  with_cartesian: anything("The same as with_nested."),
  with_together: anything("Run once for the first items of these lists, once for the second, and so on."),
  with_subelements: anything("Run once for each item of a list inside each item, as item.0 and item.1."),
  with_indexed_items: anything("Like with_items, with the index as item.0 and the item as item.1."),
  with_flattened: anything("Like loop, with lists in the list flattened at every level."),
  with_sequence: anything("Run once for each number, as text, of a sequence such as start=1 end=9."),
  with_random_choice: anything("Run once, for an item chosen at random."),
  with_first_found: anything("Run once, for the path of the first of these files that is there."),
  with_fileglob: anything("Run once for the path of each file that these patterns match."),
  with_inventory_hostnames: anything("Run once for each host that a pattern matches."),
  with_file: anything("Run once for the content of each file."),
  with_template: anything("Run once for what each template renders to."),
  with_ini: anything("Run once for each value that the ini lookup finds."),
  with_csvfile: anything("Run once for each value that the csvfile lookup finds."),
  with_lines: anything(
    "Run once for each line that a command prints, on the machine that runs the playbook.",
  ),
  with_pipe: anything("Run once for the output of each command, on the machine that runs the playbook."),
  with_url: anything("Run once for each line at these URLs."),
  with_env: anything("Run once for the value of each environment variable."),
  with_vars: anything("Run once for the value of each variable."),
  with_varnames: anything("Run once for each variable's name that a pattern matches."),
  with_password: anything("Run once for the password in each file."),
  loop_control: group(
    {
      loop_var: variableName("The variable that holds the item; item by default."),
      index_var: variableName("A variable that counts the items from 0."),
      label: anything("What to show for an item."),
      pause: templated(duration("The time between items.")),
      extended: templated(flag("Set ansible_loop.")),
      extended_allitems: templated(flag("false leaves allitems out of ansible_loop.")),
      break_when: conditions("End the loop after an item for which these hold."),
    },
    "How the loop names and shows its items.",
  ),
};

export const HANDLER = { listen: texts("Topics that notify this handler, besides its name.") };

export const INDIRECT = {
  action: part({ type: ["string", "object"] }, "A module's name, and then its arguments."),
  local_action: part({ type: ["string", "object"] }, "Like action, on the machine that runbook runs on."),
};

const ARGS = { args: part({ type: "object" }, "More arguments for the module.") };

export const TASK = {
  ...INHERITED,
  ...LOOP,
  ...ARGS,
  register: variableName("The variable that gets the result."),
  changed_when: conditions("When it counts as changed. false marks a command as read-only."),
  failed_when: conditions("When it counts as failed."),
  until: conditions("Try again until these hold."),
  retries: templated(count(0, "How often to try again; 3 by default.")),
  delay: templated(duration("The time between tries; 5 seconds by default.")),
  consecutive: templated(count(1, "How many times in a row until must hold.")),
  async: templated(count(0, "The seconds that it may take, in place of the usual time limit.")),
  poll: templated(count(0, "0 starts an async command, and does not wait for it.")),
  undo: text("A shell line that reverses the command, or reload to run it again once files are restored."),
  undo_if: choice(
    ["ran", "succeeded"],
    "Whether the undo runs even after the command failed (the default), or only after it exited with 0.",
  ),
  irreversible: flag("The command has no undo, and that is known."),
  repeatable: flag("The command is safe to run again when it is in doubt."),
};

export const BLOCK = {
  ...INHERITED,
  block: tasks("Tasks that share these keywords."),
  rescue: tasks("Tasks to run if the block fails."),
  always: tasks("Tasks to run whether it fails or not."),
};

export const IMPORT = { ...INHERITED, ...ARGS };
export const INCLUDE = { ...STEP, ...LOOP, ...ARGS };
export const META = STEP;

export const META_ACTION = choice(
  [
    ...(["flush_handlers", "end_play", "end_batch", "end_host", "end_role", "noop"] as const),
    ...(["clear_facts", "clear_host_errors", "refresh_inventory", "reset_connection"] as const),
  ],
  "Runs the notified handlers now, ends a play, batch or role, or resets what the run holds of its hosts.",
);

const APPLY = { apply: group(INHERITED, "Keywords for the tasks that it brings in.") };

export const IMPORT_TASKS = { file: text("The file of tasks.") };
export const INCLUDE_TASKS = { ...IMPORT_TASKS, ...APPLY };

export const IMPORT_ROLE = {
  name: text("The role's name or path."),
  role: text("The same as name."),
  tasks_from: text("The file in tasks/ to use in place of main."),
  vars_from: text("The file in vars/ to use in place of main."),
  defaults_from: text("The file in defaults/ to use in place of main."),
  handlers_from: text("The file in handlers/ to use in place of main."),
  allow_duplicates: flag("Run it even if it has already run with the same parameters; true by default."),
  rolespec_validate: flag("false leaves out the check against the role's argument_specs."),
  public: flag("Let other tasks see its variables; by default an import does and an include does not."),
};
export const INCLUDE_ROLE = { ...IMPORT_ROLE, ...APPLY };

const { port: _port, ...OF_ROLE } = INHERITED;

/** Here `port` is a parameter, as it has always been. */
export const ROLE = { ...OF_ROLE, role: IMPORT_ROLE.name };

export const ROLE_META = {
  dependencies: part({}, "Roles to run first."),
  allow_duplicates: flag("Run each time that it is listed."),
  collections: STEP.collections,
  argument_specs: part({}, "What its variables must be, for each file of its tasks."),
  galaxy_info: part({}, "A description for catalogues."),
};

export const IMPORT_PLAYBOOK = { name: STEP.name, when: STEP.when, tags: STEP.tags, vars: STEP.vars };

const { when: _w, delegate_to: _t, delegate_facts: _f, notify: _n, guard: _g, ...FROM_PLAY } = INHERITED;

export const PROMPT = {
  name: variableName("The variable that gets the answer."),
  prompt: text("The question; by default, the name."),
  default: anything("The value if the answer is empty, or there is no terminal."),
  private: flag("Ask without echo, and keep the answer secret; true by default."),
  confirm: flag("Ask twice."),
  encrypt: choice(["sha512_crypt", "sha256_crypt", "md5_crypt"], "Give the variable a hash of the answer."),
  salt: prose("The hash's salt; by default, a random one."),
  salt_size: count(1, "The length of a random salt."),
  unsafe: flag("Has no effect, as an answer is never read as a template."),
};

export const PLAY = {
  ...FROM_PLAY,
  hosts: kind(reference("texts"), readHosts)("The hosts to run on, as a pattern."),
  user: text("The same as remote_user."),
  vars_prompt: part({ type: ["array", "object"] }, "Variables to ask for, unless -e gives them."),
  validate_argspec: part(
    { type: ["boolean", "string"] },
    "Check the play's variables against this spec in PLAYBOOK.meta.yml; true takes the play's name.",
  ),
  vars_files: part(
    { type: ["array", "string"] },
    "Files of variables. Of a list in the list, the first found.",
  ),
  gather_facts: templated(flag("false forbids facts. Otherwise they are gathered when one is read.")),
  gather_subset: texts("The kinds of facts that it may read, such as min, network or !hardware."),
  gather_timeout: templated(count(0, "Has no effect: gathering facts has a task's time limit.")),
  fact_path: text("The folder of the host's own facts, for ansible_local."),
  force_handlers: templated(flag("Run the notified handlers also on a host that has failed.")),
  order: templated(choice([...ORDERS], "The order of its hosts.")),
  serial: kind(reference("texts"), (at) => at.oneOrMany().flatMap((size) => batchSize.read(size) ?? []))(
    "How many hosts at a time: a number, a percentage or a list of them.",
  ),
  max_fail_percentage: templated(percentage("Stop when more of a batch than this has failed.")),
  strategy: plugin(
    ["linear", "free"],
    "With either, all hosts finish a task before the next starts.",
    "to take a few hosts through the play at a time, use serial",
  ),
  on_failure: choice(
    ["rollback", "rollback_all", "keep"],
    "Undo this play on the host that failed (the default), undo it on all, or keep its changes.",
  ),
  independent: flag("Later plays do not depend on this one, and run even on the hosts where it fails."),
  temporary: group(
    {
      for: templated(duration("How long the changes stay.")),
      check: tasks("Read-only tasks that must pass before the changes are undone."),
    },
    "Marks the play's changes as ones for runbook expire to undo.",
  ),
  pre_tasks: tasks("Tasks to run before the roles."),
  roles: part({ type: ["array", "null"], items: reference("role") }, "Roles to run before the tasks."),
  tasks: tasks("The play's steps."),
  post_tasks: tasks("Tasks to run after the tasks and their handlers."),
  handlers: tasks("Tasks that run once, later, if a task that changed something notified them."),
};
