import { expect } from "vitest";
import { fails, needsOpen, note } from "../../runs/tasks.ts";

// A case gives a keyword a `value`, and the `effect` that it has on a run, which a run without it must not show.
// The run is on two hosts, of which only the second is open, and ends with a play that notes "after".
//
//   task     the task that the keyword acts on, if not `note("it")`; `beside` has the keywords that it needs
//   fact     the value by way of a fact, where the default spelling will not do
//   bad      a bad value, if not a list, and `says`, what the error holds, if not the keyword
//   fixed    it takes no fact, so one must be refused before any host is contacted
//   tolerant a bad value costs only its text, as with a name
//   inert    why it has no effect, on purpose; `checked` if a bad value still fails

const holding = (text) => expect.stringContaining(text);
const lacking = (text) => expect.not.stringContaining(text);
const logged = (...lines) => ({ log: [...lines, "after"] });
const echoing = (text) => note("it", { shell: `echo ${text} >> /srv/log` });
const IS_LINUX = "ansible_system == 'Linux'";
const TYPO = "{{ typo }}";
const COUNT = { probe: "echo x >> /srv/log; wc -l < /srv/log", register: "count" };
const ITEM = echoing("{{ item | default('none') }}");
const ONE_BY_ONE = { changes: holding("intent,applied,intent,applied") };

const condition = (value, more) => ({
  value,
  fact: value ? IS_LINUX : `not ${IS_LINUX}`,
  bad: "typo",
  ...more,
});
const fixed = (value, effect, more = {}) => ({ value, effect, fixed: true, ...more });
const tasks = () => fixed([note("more")], { log: expect.arrayContaining(["more"]) });

export const STEP = {
  name: { value: "Chosen", task: { ping: {} }, effect: { text: holding('"name":"Chosen"') }, tolerant: true },
  when: condition(false, { effect: logged() }),
  tags: fixed("never", logged()),
  vars: {
    value: { word: "Linux" },
    fact: { word: "{{ ansible_system }}" },
    bad: { word: TYPO },
    says: '"typo" is undefined',
    task: echoing("{{ word | default('none') }}"),
    badTask: echoing("{{ word }}"),
    effect: logged("Linux"),
  },
  run_once: { value: true, effect: { other: ["after"] } },
  no_log: { value: true, effect: { text: lacking("echo it") } },
  collections: { value: ["acme.tools"], fixed: true, inert: "a module that is built in needs none" },
};

export const INHERITED = {
  ...STEP,
  become: { value: true, beside: { remote_user: "ann" }, task: echoing("$(whoami)"), effect: logged("root") },
  become_user: { value: "bob", beside: { become: true }, task: echoing("$(whoami)"), effect: logged("bob") },
  become_method: { value: "sudo", inert: "sudo is the only method" },
  remote_user: { value: "ann", task: echoing("$(whoami)"), effect: logged("ann") },
  port: { value: 2222, effect: { text: holding('"port":2222') } },
  debugger: { value: "never", fixed: true, inert: "there is no debugger" },
  delegate_facts: {
    value: true,
    task: { set_fact: { word: "given" }, delegate_to: "localhost" },
    effect: { text: holding('localhost\\",\\"name') },
  },
  module_defaults: fixed({ shell: { creates: "/srv" } }, logged()),
  connection: { value: "local", effect: { here: ["it", "it"] } },
  delegate_to: { value: "node1", effect: logged("it", "it") },
  environment: { value: { WORD: "set" }, task: echoing("$WORD"), effect: logged("set") },
  check_mode: { value: true, effect: logged() },
  diff: {
    value: false,
    task: { copy: { dest: "/srv/conf", content: "a line\n" } },
    effect: { code: 0, text: lacking("+a line") },
  },
  ignore_errors: { value: true, task: fails, effect: { code: 0, ...logged() } },
  ignore_unreachable: {
    value: true,
    task: { ping: {}, delegate_to: "localhost" },
    setUp: ({ controller }) => controller.stop(),
    effect: { code: 0, ...logged() },
  },
  any_errors_fatal: { value: true, task: needsOpen, effect: { code: 1, other: [] } },
  timeout: { value: 2, task: { probe: "sleep 3" }, effect: { text: holding("time limit of 2s") } },
  throttle: { value: 1, effect: ONE_BY_ONE, alsoBad: ["{{ -1 }}"] },
  notify: { value: "told", effect: logged("it", "told") },
  guard: { value: true, task: COUNT, fixed: true, inert: "with no prompt or resume, it runs once" },
};

const over = (value, shown, ...lines) => ({
  value,
  bad: TYPO,
  task: echoing(`{{ (${shown}) if item is defined else 'none' }}`),
  effect: logged(...lines),
});

export const LOOP = {
  loop: { value: [1, 2], bad: "{{ 7 }}", task: ITEM, effect: logged("1", "2") },
  with_list: { value: [1, 2], bad: "{{ 7 }}", says: "loop", task: ITEM, effect: logged("1", "2") },
  with_items: { value: [[1], 2], bad: TYPO, task: ITEM, effect: logged("1", "2") },
  with_dict: {
    value: { a: 1 },
    bad: "{{ 7 }}",
    task: echoing("{{ item.key | default('none') }}"),
    effect: logged("a"),
  },
  with_nested: over([[1, 2], [3]], "item | join", "13", "23"),
  with_cartesian: over([[1, 2], [3]], "item | join", "13", "23"),
  with_together: over([[1, 2], [3]], "item | join", "13", "2None"),
  with_subelements: over([[{ a: 1, b: [2, 3] }], "b"], "item.0.a ~ item.1", "12", "13"),
  with_indexed_items: over(["a", ["b"]], "item | join", "0a", "1b"),
  with_flattened: over([[[1]], 2], "item", "1", "2"),
  with_sequence: over("start=2 end=6 stride=3 format=n%d", "item", "n2", "n5"),
  with_random_choice: over([4, 4], "item", "4"),
  with_first_found: over(["none.yaml", "words.yaml", "it.yaml"], "item | basename", "words.yaml"),
  with_fileglob: over("w*.yaml", "item | basename", "words.yaml"),
  with_inventory_hostnames: over("all:!node1", "item", "node2"),
  with_file: over("words.yaml", "item[:4]", "word"),
  with_template: over("words.yaml", "item[:4]", "word"),
  with_ini: over("word type=properties file=words.yaml", "item", "Linux"),
  with_csvfile: over("word delimiter=: file=words.yaml", "item | trim", "Linux"),
  with_lines: over("echo a; echo b", "item", "a", "b"),
  with_pipe: over("echo a", "item", "a"),
  // A request is tested against a server of its own, with the lookups.
  with_url: over([], "item"),
  with_env: over("PATH", "item | length > 0", "True"),
  with_vars: over("inventory_hostname", "item", "node1"),
  with_varnames: over("^inventory_hostname$", "item", "inventory_hostname"),
  with_password: over("/dev/null length=9", "item | length", "9"),
};

const looping = (more) => ({ beside: { loop: [1, 2] }, ...more });

export const LOOP_CONTROL = {
  loop_var: looping(fixed("own", logged("1", "2"), { task: echoing("{{ own | default('none') }}") })),
  index_var: looping(fixed("at", logged("0", "1"), { task: echoing("{{ at | default('none') }}") })),
  label: looping({ value: "Chosen", task: fails, effect: { text: holding("for Chosen: ") }, tolerant: true }),
  pause: looping({ value: 7, effect: { sleeps: expect.arrayContaining([7]) } }),
  extended: looping({
    value: true,
    task: echoing("{{ ansible_loop.length | default('none') }}"),
    effect: logged("2", "2"),
  }),
  extended_allitems: {
    value: false,
    beside: { loop: [1], extended: true },
    task: echoing("{{ ansible_loop.allitems is defined }}"),
    effect: logged("False"),
  },
  break_when: looping(condition(true, { task: ITEM, effect: logged("1"), badTask: { ping: {} } })),
};

export const TASK = {
  ...INHERITED,
  ...LOOP,
  args: {
    value: { creates: "/srv" },
    fact: { creates: `{{ '/srv' if ${IS_LINUX} }}` },
    bad: { creates: "{{ [{}] }}" },
    says: "creates",
    effect: logged(),
  },
  register: fixed("kept", { text: holding('"kept"') }),
  changed_when: condition(false, { task: note("it", { notify: "told" }), effect: logged("it") }),
  failed_when: condition(true, { effect: { code: 1, log: ["it", "unit"] } }),
  until: condition(false, { task: COUNT, effect: { code: 1, sleeps: Array(6).fill(5) } }),
  retries: { value: 1, task: { ...COUNT, until: "false" }, effect: { log: ["x", "x"] } },
  delay: { value: 7, task: { ...fails, retries: 1 }, effect: { sleeps: [7, 7] } },
  consecutive: {
    value: 2,
    task: { ...COUNT, until: "true" },
    effect: logged("x", "x"),
    alsoBad: ["{{ 0 }}"],
  },
  async: { value: 2, task: { probe: "sleep 3" }, effect: { text: holding("time limit of 2s") } },
  poll: { value: 5, beside: { async: 9 }, inert: "a command is waited for without polling", checked: true },
  undo: {
    value: "echo Linux >> /srv/log",
    fact: "echo {{ ansible_system }} >> /srv/log",
    bad: `echo ${TYPO}`,
    task: { shell: "false" },
    effect: { log: ["Linux"] },
  },
  undo_if: fixed("succeeded", { log: [] }, { task: note("it", { shell: "false" }) }),
  // Only a command without it is run by a dry run under `check_mode: false`.
  irreversible: fixed(
    true,
    { log: [] },
    { task: note("it", { undo: undefined, check_mode: false }), dryRun: true },
  ),
  repeatable: fixed(true, { code: 0 }, { task: { shell: "test -e /srv/up || { touch /srv/up; reboot; }" } }),
};

export const BLOCK = {
  ...INHERITED,
  name: { value: "Chosen", inert: "only `runbook explain` shows it" },
  block: tasks(),
  rescue: { ...tasks(), task: fails },
  always: tasks(),
};

const CONTROL = {
  ...STEP,
  // An include or a `meta` is named and hidden only where it fails.
  name: { ...STEP.name, beside: { when: "typo" } },
  no_log: { value: true, beside: { when: "typo" }, effect: { code: 1, text: lacking("is undefined") } },
};

export const INCLUDE = {
  ...CONTROL,
  ...LOOP,
  args: {
    value: { apply: { check_mode: true } },
    fact: { apply: { check_mode: `{{ ${IS_LINUX} }}` } },
    bad: { apply: { check_mode: "{{ [{}] }}" } },
    says: "check_mode",
    effect: logged(),
  },
};
export const INCLUDE_LOOP_CONTROL = {
  ...LOOP_CONTROL,
  label: looping({ value: "Chosen", inert: "an include shows nothing for each item" }),
};

/** On `meta: end_host`, which stands before the task. */
export const META = {
  ...CONTROL,
  when: condition(false, { effect: logged("it") }),
  tags: fixed("never", logged("it")),
  vars: {
    ...STEP.vars,
    beside: { when: "word | default('') != 'Linux'" },
    badBeside: { when: "word" },
    task: note("it"),
    effect: logged("it"),
  },
  run_once: { value: true, inert: "as in Ansible, each host decides for itself", checked: true },
};

export const HANDLER = {
  ...TASK,
  tags: { value: "never", fixed: true, inert: "a handler that was notified runs, whatever its tags" },
  listen: { value: "topic", unheard: true, effect: logged("it"), tolerant: true },
};

const { when: _w, delegate_to: _t, delegate_facts: _f, notify: _n, guard: _g, ...FROM_PLAY } = INHERITED;
/** The play itself reads these, before its hosts' facts. It has those of an earlier play through `hostvars`. */
const own = (more) => ({ ofPlay: true, ...more });

export const PLAY = {
  ...FROM_PLAY,
  name: own(STEP.name),
  any_errors_fatal: own(INHERITED.any_errors_fatal),
  hosts: own({ value: "node2", bad: "{{ 'nodee1' }}", says: "matches no host", effect: logged() }),
  user: INHERITED.remote_user,
  vars_files: {
    value: "words.yaml",
    bad: TYPO,
    task: STEP.vars.task,
    effect: logged("Linux"),
  },
  vars_prompt: fixed([{ name: "word", default: "Linux" }], logged("Linux"), { task: STEP.vars.task }),
  validate_argspec: fixed(
    "spec",
    { code: 1, log: [] },
    {
      setUp: (at) =>
        at.writeBeside("fix.meta.yml", { argument_specs: { spec: { options: { a: { required: true } } } } }),
    },
  ),
  gather_subset: own({
    value: "!all",
    factsOf: "localhost",
    task: echoing("{{ ansible_memtotal_mb is defined }} {{ ansible_system }}"),
    effect: logged("False Linux"),
  }),
  gather_timeout: own({ value: 5, inert: "gathering has a task's time limit", checked: true }),
  fact_path: own({
    value: "/srv",
    inert: "only ansible_local reads it, which a recorded case shows",
    checked: true,
  }),
  force_handlers: own({
    value: true,
    task: note("it", { notify: "told" }),
    beside: { tasks: [note("it", { notify: "told" }), fails], on_failure: "keep" },
    effect: { log: ["it", "told"] },
  }),
  order: own({
    value: "reverse_sorted",
    task: echoing("{{ ansible_play_batch[0] }}"),
    effect: logged("node2"),
  }),
  gather_facts: own({
    value: false,
    task: echoing("{{ ansible_system | default('none') }}"),
    factsOf: "localhost",
    effect: logged("none"),
  }),
  serial: own({ value: 1, effect: ONE_BY_ONE }),
  max_fail_percentage: own({ value: 10, task: needsOpen, effect: { code: 1, other: [] } }),
  strategy: { value: "linear", fixed: true, inert: "hosts go in step under either strategy" },
  on_failure: fixed("keep", { log: ["it"] }, { task: note("it", { failed_when: true }) }),
  independent: fixed(true, { code: 1, ...logged() }, { task: fails }),
  pre_tasks: fixed([note("more")], logged("more", "it")),
  roles: fixed(["more"], logged("more", "it")),
  tasks: tasks(),
  post_tasks: fixed([note("more")], logged("it", "more")),
  handlers: {
    ...fixed([note("more", { listen: "told" })], logged("it", "more")),
    task: note("it", { notify: "told" }),
  },
};

export const TEMPORARY = {
  for: own({ value: 60, expires: true, effect: { log: ["it", "after", "unit"] } }),
  check: fixed([fails], { code: 3, ...logged("it") }, { within: { for: 60 }, expires: true }),
};
