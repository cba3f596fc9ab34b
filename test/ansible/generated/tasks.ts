import type { Dice } from "../../runs/generated/dice.ts";

// Tasks are drawn from what docs/ansible.md says is the same. Each works in a folder of its own, made by FIXTURE.

export const FIXTURE = `mkdir -p d/sub empty; echo inner > d/f; echo deep > d/sub/g.log; echo dot > d/.hidden; : > blank
printf '# top\\n[main]\\nport = 1\\nname = a\\n\\n[extra]\\nport = 2\\nend\\n' > conf
printf 'one\\n# BEGIN ANSIBLE MANAGED BLOCK\\nold\\n# END ANSIBLE MANAGED BLOCK\\nport = 3\\n' > managed
printf '#!/bin/sh\\n' > tool; chmod 750 tool; chown alice:ops tool d/f; chmod 2775 d/sub
ln -s conf link; ln -s d folder; ln -s none dangling; ln -s ../tool d/out`;

export const FILES = {
  "plain.txt": "plain\n",
  "tree/a": "a\n",
  "tree/in/b": "b\n",
  "page.j2": "{% for n in [1, 2] %}\n  {{ n }}\n  {% endfor %}\nend\n",
};

const MODES = ["0600", "755", "u+x", "go-rwx", "u=rwX,g=rX,o=", "a+X", "g+s", "o=u", "+t", "2750"];
const ANCHORS = ["^port", "^\\[main", "^end$", "absent", "", "^$", "e"];
const TEXTS = ["conf", "conf", "conf", "managed", "managed", "blank", "link", "new", "d", "made/new"];
const PATHS = [
  "conf",
  "tool",
  "d",
  "d/",
  "empty",
  "link",
  "folder",
  "dangling",
  "new",
  "made/new",
  "folder/f",
  "conf/below",
];

type Writer = (dice: Dice, at: (name: string) => string) => object;

/** Each option is given now and then, with one of its values. */
function some(dice: Dice, share: number, options: Record<string, unknown[]>): object {
  return Object.fromEntries(
    Object.entries(options).flatMap(([name, values]) =>
      dice.chance(share) ? [[name, dice.pick(values)]] : [],
    ),
  );
}

const attributes = (dice: Dice) =>
  some(dice, 0.25, { mode: MODES, owner: ["alice", "root", "1500"], group: ["ops", "0"] });

const place = (dice: Dice, ...more: string[]) =>
  dice.pick([
    {},
    { insertafter: dice.pick([...ANCHORS, ...more, "EOF"]) },
    { insertbefore: dice.pick([...ANCHORS, ...more, "BOF"]) },
  ]);

const guards = (dice: Dice, at: (name: string) => string) =>
  some(dice, 0.25, {
    chdir: ["d", "folder", "folder/sub/..", "none", "conf"].map(at),
    creates: [at("conf"), at("none"), at("d/*/*.log"), at("dangling"), "sub", at("d/*den")],
    removes: [at("c?nf"), at("none"), "f", at("[a-c]onf")],
    strip_empty_ends: [false],
  });

/** Only for a command that reads it, as Ansible may fail on a closed pipe. */
const input = (dice: Dice) => ({
  stdin: dice.pick(["in", "two\nlines\n"]),
  stdin_add_newline: dice.chance(0.5),
});

const WRITERS: Record<string, Writer> = {
  lineinfile: (dice, at) => ({
    path: at(dice.pick(TEXTS)),
    line: dice.pick(["port = 9", "port = 2", "name = a", "end", "", "new \\1", "two\nlines"]),
    ...dice.pick([
      {},
      {},
      { regexp: dice.pick(["^(port)", "(absent)", "(a)$"]), ...dice.maybe(0.3, { backrefs: true }) },
      { search_string: dice.pick(["port", "[main]", "absent"]) },
    ]),
    ...place(dice),
    ...some(dice, 0.3, { firstmatch: [true], create: [true], state: ["absent", "present"] }),
    ...attributes(dice),
  }),
  blockinfile: (dice, at) => ({
    path: at(dice.pick(TEXTS)),
    block: dice.pick(["old", "a\nb\n", "a\n\n", ""]),
    ...place(dice, "(?m)^port.*\\nname", "(?m)= 2\\n", "(?m)absent"),
    ...some(dice, 0.25, {
      create: [true],
      state: ["absent"],
      marker: ["; {mark} x"],
      marker_end: ["STOP"],
      prepend_newline: [true],
      append_newline: [true],
    }),
    ...attributes(dice),
  }),
  replace: (dice, at) => ({
    path: at(dice.pick(TEXTS)),
    regexp: dice.pick(["^(port) = \\d", "(e)$", "(\\s+)", "(x*)", "(?i)(MAIN)"]),
    ...some(dice, 0.5, { replace: ["\\1 = 7", "", "\\g<1>\\n", "<\\g<0>>"] }),
    ...some(dice, 0.3, { after: ["\\[main\\]", "port.*", "absent"], before: ["\\[extra", "port", "end"] }),
    ...attributes(dice),
  }),
  file: (dice, at) => ({
    path: at(dice.pick(PATHS)),
    ...dice.pick([
      {},
      { state: dice.pick(["file", "touch", "absent"]) },
      { state: "directory", ...dice.maybe(0.6, { recurse: true }) },
      {
        state: "link",
        src: dice.pick(["conf", "d", "none", at("tool")]),
        ...dice.maybe(0.5, { force: true }),
      },
      { state: "hard", src: at(dice.pick(["managed", "none", "d"])), ...dice.maybe(0.5, { force: true }) },
    ]),
    ...dice.maybe(0.25, { follow: false }),
    ...attributes(dice),
  }),
  copy: (dice, at) => ({
    dest: at(dice.pick(["conf", "tool", "d", "d/", "new", "made/", "made/new", "link", "folder", "d/f"])),
    ...attributes(dice),
    ...dice.pick([
      { content: dice.pick(["inner\n", "", "é"]), ...dice.maybe(0.3, { validate: "grep -q n %s" }) },
      { src: dice.pick(["plain.txt", "tree", "tree/"]), ...dice.maybe(0.3, { directory_mode: "0700" }) },
      {
        src: at(dice.pick(["managed", "tool", "link", "none"])),
        remote_src: true,
        mode: "0640",
        owner: "alice",
        group: "ops",
      },
    ]),
    follow: dice.chance(0.5),
    ...some(dice, 0.15, { force: [false] }),
  }),
  template: (dice, at) => ({
    src: "page.j2",
    dest: at(dice.pick(["conf", "d", "new", "made/", "link"])),
    follow: dice.chance(0.5),
    ...some(dice, 0.3, { trim_blocks: [false], lstrip_blocks: [true], force: [false] }),
    ...attributes(dice),
  }),
  stat: (dice, at) => ({
    path: at(dice.pick(PATHS)),
    ...some(dice, 0.3, {
      follow: [true],
      get_checksum: [false],
      checksum_algorithm: ["md5", "sha256"],
      get_mime: [false],
    }),
  }),
  slurp: (dice, at) => ({ src: at(dice.pick(PATHS)) }),
  find: (dice, at) => ({
    paths: at(dice.pick(["", "", "", "d", "folder", "conf", "d/"])),
    ...some(dice, 0.5, { recurse: [true], file_type: ["any", "directory", "link"] }),
    ...some(dice, 0.15, {
      patterns: ["*.log,c*", "[!c]*", "?"],
      excludes: ["f", "*o*"],
      hidden: [true],
      follow: [true],
      depth: [1, 2],
      size: ["7", "-5"],
      contains: ["port", "= 2"],
      read_whole_file: [true],
      mode: ["0644", "u=x"],
      exact_mode: [false],
      get_checksum: [true],
      age: ["1d", "-1d"],
    }),
  }),
  command: (dice, at) => ({
    ...dice.pick([
      { cmd: dice.pick(["pwd", "cat", "ls", "printf '%s\\n\\n' 'a  b' $HOME ~ \"c\"", "false"]) },
      { cmd: "cat", ...input(dice) },
      { argv: ["echo", "a b", "$HOME", "*"] },
    ]),
    ...guards(dice, at),
  }),
  shell: (dice, at) => ({
    cmd: dice.pick([
      "cd .. && pwd",
      "wc -c",
      "echo $PWD; echo bad >&2; exit 3",
      "printf 'a\\r\\nb\\n\\n'",
      "echo ${BASH:-sh}",
    ]),
    ...guards(dice, at),
    ...dice.maybe(0.2, { cmd: "wc -c", ...input(dice) }),
    ...dice.maybe(0.2, { executable: "/bin/bash" }),
  }),
};

const MODULES = [...Object.keys(WRITERS), "lineinfile", "blockinfile", "file", "file", "copy", "find"];

export function drawTask(dice: Dice, folder: string): object {
  const module = dice.pick(MODULES);
  return {
    [module]: WRITERS[module](dice, (name) => `${folder}/${name}`),
    ...((module === "command" || module === "shell") && {
      undo: "true",
      ...dice.maybe(0.15, { check_mode: true }),
    }),
  };
}
