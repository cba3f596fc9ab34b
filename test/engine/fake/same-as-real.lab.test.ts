import { afterAll, beforeAll, expect, test } from "vitest";
import { startLab } from "../../lab/lab.ts";
import { workspacesOf } from "../../runs/recovery/workspace.ts";
import { needsOpen, note, reload, setLimit } from "../../runs/tasks.ts";
import { fakeWorkspace } from "./workspace.ts";

const FILES = { "/srv/conf": "limit 1\n", "/srv/old/inner": "kept\n" };
const going = (task) => ({ irreversible: true, ignore_errors: true, ...task });
const theirs = { write: ["/srv/conf", "theirs\n"] };

/** A step is a command with the options of src/runs, or a file that somebody writes. */
const SCENARIOS = {
  "every change to a path, and its undo": {
    playbook: [
      setLimit(2, { notify: "reload" }),
      { file: { path: "/srv/new/deep", state: "directory", mode: "0750" } },
      { copy: { dest: "/srv/new/deep/a", content: "a", validate: "grep -q a %s" } },
      { copy: { dest: "/srv/b", content: "b", validate: "grep -q a %s" }, ignore_errors: true },
      { file: { path: "/srv/old", state: "absent" } },
      { file: { path: "/srv/link", src: "/srv/conf", state: "link" } },
      { file: { path: "/srv/conf", mode: "0600" } },
      { slurp: { src: "/srv/link" }, register: "read" },
    ],
    keywords: { handlers: [reload] },
    steps: [["apply", { check: true }], ["apply"], ["rollback", { dryRun: true }], ["rollback"]],
  },
  "commands, their failures and a resume": {
    playbook: [
      note("{{ ansible_system }}"),
      going({ shell: "echo out; echo err >&2; exit 7" }),
      going({ shell: "sleep 30", timeout: 1 }),
      going({
        shell: "cat /srv/missing || echo 'a  b' \"$WORD\" | tee -a /srv/log",
        environment: { WORD: "c  d" },
      }),
      { command: "cat /srv/conf", changed_when: false },
      note("hidden", { no_log: true }),
      { ...needsOpen, retries: 1, delay: 0 },
      note("last"),
    ],
    steps: [["apply", { onFailure: "keep" }], { write: ["/srv/open", ""] }, ["resume"], ["rollback"]],
  },
  "a checkpoint and a conflict": {
    playbook: [
      { hosts: "all", tasks: [setLimit(2)] },
      { hosts: "all", tasks: [note("two")] },
    ],
    steps: [["apply"], ["rollback", { to: "1" }], theirs, ["rollback"], ["rollback", { force: true }]],
  },
  "an expiry that needs a secret": {
    playbook: {
      inputs: { token: { secret: true } },
      plays: [{ hosts: "all", temporary: { for: 0 }, tasks: [setLimit(2), note("{{ token }}")] }],
    },
    steps: [
      ["apply", { extraVars: ["token=swordfish"] }],
      theirs,
      ["expire"],
      ["expire", { extraVars: ["token=swordfish"], force: true }],
    ],
  },
};

let lab;
let workspace;
beforeAll(async () => {
  lab = await startLab({ hosts: Object.keys(SCENARIOS).map((_, index) => `real${index}`) });
  workspace = workspacesOf(lab);
});
afterAll(() => lab?.stop());

function flagsOf(options) {
  return Object.entries(options).flatMap(([name, value]) => [
    `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
    ...(value === true ? [] : [value].flat()),
  ]);
}

/** The events without their times and ids, the facts, and what only the CLI adds: `expiry`, and the last line of `expire --json`. */
function comparable(events, { folder, host }) {
  const ofRun = events.filter(({ type, run }) => (type === "summary" ? run : type !== "gathered"));
  const differs = [
    "at",
    "boot",
    "logicalAt",
    "uptime",
    "format",
    "run",
    "machine",
    "user",
    "next",
    "expiry",
    "secretHashes",
    "storedAs",
    "sources",
    "key",
    "ids",
    "start",
    "end",
    "delta",
  ];
  return JSON.parse(
    JSON.stringify(ofRun, (key, value) => (differs.includes(key) ? undefined : value))
      .replaceAll(folder, "FOLDER")
      .replaceAll(host.name, "HOST")
      .replace(/\d{8}-\d{6}-\w+/g, "RUN"),
  );
}

async function realFiles(host) {
  const listing = await host.sh("find /srv -printf '%p %m %y %l\\n'");
  const lines = listing.split("\n").map(async (line) => {
    const [path, mode, type, target = ""] = line.split(" ");
    return [path, [mode, type === "f" ? await host.read(path) : target]];
  });
  return Object.fromEntries(await Promise.all(lines));
}

function fakeFiles(host) {
  const entries = Object.entries(host.snapshot("/srv"));
  return Object.fromEntries(
    entries.map(([path, { mode, content, target }]) => [path, [mode.toString(8), content ?? target ?? ""]]),
  );
}

test.each(Object.entries(SCENARIOS))(
  "the fake host gives the events and files of a real one: %s",
  async (_, { playbook, keywords, steps }) => {
    const [real, fake] = [
      await workspace().write(playbook, keywords),
      fakeWorkspace().write(playbook, keywords),
    ];
    for (const step of [...Object.entries(FILES).map((write) => ({ write })), ...steps]) {
      if (step.write) {
        for (const { host } of [real, fake]) await host.write(...step.write);
        continue;
      }
      const [command, options = {}] = step;
      const expected = await real.events(command, "-v", ...flagsOf(options));
      const got = await fake[command]({ dryRun: options.check, verbosity: 1, ...options });
      expect([got.code, comparable(got.events, fake), fakeFiles(fake.host)], JSON.stringify(step)).toEqual([
        expected.code,
        comparable(expected.events, real),
        await realFiles(real.host),
      ]);
      expect(got.code, got.stderr).not.toBe(2);
    }
  },
);
