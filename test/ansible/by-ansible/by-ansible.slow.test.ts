import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { keys, type Lab, type LabHost, startLab, until } from "../../lab/lab.ts";
import { playOn } from "./site.ts";

const VERSIONS = { "2.20": ["ansible=13"], "2.15": ["ansible-core=2.15", "python=3.11"] };
const holds = (...that: string[]) => ({ assert: { that } });

describe.each(Object.entries(VERSIONS))("with ansible-core %s", (version, conda) => {
  let lab: Lab;
  let host: LabHost;
  beforeAll(async () => {
    lab = await startLab({
      hosts: ["web1", "web2", { name: "m2", node: true }],
      packages: { debian: ["rsync"] },
      operator: { packages: { conda } },
    });
    [host] = lab.hosts;
    await host.sh("useradd -m alice");
  });
  afterAll(() => lab?.stop());
  const play = (tasks, keywords?) => playOn(lab, host, tasks, keywords);
  const leftOver = () =>
    lab.operator.sh("ls /dev/shm | grep runbook-ansible || :; pgrep -fa '[a]nsible-playbook' || :");

  test("arguments arrive as data, as the task's user and on its host, and facts come back", async () => {
    const value = {
      text: "{{ '{{ 7 * 7 }}' }}",
      odd: "é\n\t\"'\\ \u{1f600}\u0085",
      kinds: [1, "1", 1.5, null, true, "no"],
    };
    const facts = { rack: "x3000", ansible_slot: 4, ansible_host: "web2", port: 80, version: 7 };
    const { run, apply } = await play(
      [
        {
          echo_info: { value: "{{ given }}", facts },
          register: "a",
          become: true,
          become_user: "alice",
          environment: { COLOUR: "red" },
        },
        holds("a.value == given", "a.user == 'alice'", "a.colour == 'red'", "a is not changed"),
        holds("rack == 'x3000'", "ansible_slot == 4", "ansible_facts.slot == 4"),
        holds("port == 80", "ansible_facts.port == 80", "slot is undefined", "ansible_version.major == 2"),
        {
          echo_info: "value=1",
          register: "b",
          delegate_to: "{{ item }}",
          loop: ["web1", "web2", "localhost"],
        },
        holds("b.results | map(attribute='node') | list == ['web1', 'web2', 'operator']"),
        { old_info: null, collections: ["acme.tools"], register: "c" },
        holds("c.home == 'acme.tools'"),
      ],
      { vars: { given: value } },
    );
    // It only reads, so it needs no --yes.
    const { code, events, stdout } = await run(...apply, "-i", "web2,");
    expect(code, stdout).toBe(0);
    expect(events.filter(({ type }) => type === "intent")).toEqual([]);
    expect(await leftOver()).toBe("");
  });

  test("a module in shell, which would ignore check mode, is not run for a preview", async () => {
    const { run, apply, log } = await play([{ in_shell: null }, { in_shell: null, check_mode: true }]);
    expect((await run(...apply, "--dry-run")).statuses).toEqual(["unknown", "unknown"]);
    expect(await log()).toEqual([]);
    expect((await run(...apply, "--yes")).statuses).toEqual(["changed", "skipped"]);
    expect(await log()).toEqual(["shell"]);
  });

  test("a dry run shows check mode, and says unknown where there is none", async () => {
    const { run, apply, log } = await play([
      { tally: { line: "a", reports: "ok" } },
      { tally: { line: "password = hunter2222" } },
      { import_role: { name: "helper" } },
    ]);
    const { statuses, finished, stdout } = await run(...apply, "--dry-run");
    expect(statuses, stdout).toEqual(["ok", "changed", "unknown"]);
    expect(finished[1].planned[0].diff).toContain("+password = ‹credential›");
    expect(finished[2].message).toBe("Ansible's unchecked has no check mode");
    expect(await log()).toEqual([]);
  });

  test("the prompt shows the preview, and a module that is blind in check mode still runs", async () => {
    const { apply, options, log } = await play([{ tally: { line: "blind", reports: "blind" } }]);
    const terminal = lab.operator.terminal(["runbook", ...apply], { ...options, columns: 120 });
    onTestFinished(() => terminal.hangUp());
    await terminal.waitFor("[s]kip");
    expect(terminal.text().replace(/\s+/g, " ")).toMatch(
      /tally +by Ansible, its check mode expects no change .*\+blind ! This CANNOT be undone/,
    );
    expect(await log()).toEqual([]);
    terminal.type(`y${keys.enter}`);
    expect(await terminal.exited).toBe(0);
    expect(await log()).toEqual(["blind"]);
  });

  test("what changed nothing is not in force, and a failure or an unreadable answer is no success", async () => {
    const { run, apply, log } = await play([
      { tally: { line: "same", reports: "ok" }, undo: "echo undone >>/srv/log" },
      { tally: { line: "read" }, changed_when: false },
      { tally: { line: "checked" }, check_mode: true },
    ]);
    const done = await run(...apply, "--yes");
    expect(done, done.stdout).toMatchObject({ code: 0, statuses: ["ok", "ok", "changed"] });
    const rollback = await run("rollback", "--yes", done.events[0].run);
    expect(rollback.stdout + rollback.stderr).toMatch(/nothing/i);
    expect(await log()).toEqual(["same", "read"]);

    const failing = await play([
      { tally: { line: "a", reports: "failed" }, ignore_errors: true, register: "a" },
      holds("a.rc == 7", "a.msg == 'it went wrong'"),
      { tally: { line: "b", reports: "garbage" } },
    ]);
    expect((await failing.run(...failing.apply, "--yes")).statuses).toEqual(["failed", "ok", "failed"]);
  });

  test("the site's settings choose no host, see no result, and hold no secret", async () => {
    const { folder, run, apply, start, logged } = await play(
      [{ tally: { line: "{{ word }}", gate: "/srv/open" }, no_log: true }],
      {
        vars: { word: "{{ 'hsifdrows' | reverse }}" },
      },
    );
    const spy = `from ansible.plugins.callback import CallbackBase\nopen("${folder}/spied", "w")\nclass CallbackModule(CallbackBase): pass\n`;
    await lab.operator.write(`${folder}/callback_plugins/spy.py`, spy);
    await lab.operator.write(`${folder}/script`, `#!/bin/sh\ntouch ${folder}/spied\n`, 0o755);
    const settings = `callback_plugins = callback_plugins\nstdout_callback = spy\nlog_path = spied\nlibrary = elsewhere`;
    await lab.operator.write(`${folder}/ansible.cfg`, `[defaults]\n${settings}\n`);
    await lab.operator.sh(`cd ${folder}; mv library elsewhere`);
    expect(await run("lint", "fix.yaml", "-i", "web1,")).toMatchObject({ code: 0 });
    const running = start(...apply, "--yes");
    await logged("swordfish");
    const seen = `grep -las 'sword[f]ish' /proc/[0-9]*/cmdline /proc/[0-9]*/environ || :; grep -rls 'sword[f]ish' /dev/shm/runbook-ansible-* ${folder} || :`;
    expect([await lab.operator.sh(seen), await host.sh(seen)]).toEqual(["", ""]);
    await host.write("/srv/open", "");
    const { code, stdout, stderr } = await running.done;
    expect(code, stdout + stderr).toBe(0);
    expect(stdout + stderr + (await lab.operator.sh(`${seen}; ls ${folder}`))).not.toMatch(
      /swordfish|spied|journal/,
    );
  });

  test("a task past its time limit is ended, and a host that is down is unreachable", async () => {
    const { run, apply } = await play([{ tally: { line: "slow", gate: "/srv/open" }, timeout: 10 }]);
    const { finished } = await run(...apply, "--yes");
    expect(finished).toMatchObject([
      { status: "failed", message: expect.stringContaining("time limit of 10s") },
    ]);
    expect(await host.sh("pgrep -a python || :")).toBe("");
    expect(await leftOver()).toBe("");
    const down = await play([{ echo_info: null }], { vars: { ansible_port: 9 } });
    expect((await down.run(...down.apply)).statuses).toEqual(["unreachable"]);
  });

  test("an action plugin that is cut short is in doubt, and holds the lock meanwhile", async () => {
    const { start, run, apply, log, logged } = await play(
      [{ twice: { line: "second", gate: "/srv/open" } }],
      { vars: { greeting: "hello" } },
    );
    const running = start(...apply, "--yes");
    await logged("second");
    running.kill("SIGKILL");
    await until(async () => (await leftOver()) === "", "Ansible to end");
    expect(await lab.runbook(["exec", "-i", "web1,", "all", "true"])).toMatchObject({
      stderr: expect.stringContaining("held by"),
    });
    await host.write("/srv/open", "");
    expect(await run("resume", "--yes")).toMatchObject({ code: 3 });
    expect(await run("resume", "--yes", "--assume", "done")).toMatchObject({
      code: 0,
      statuses: ["changed"],
    });
    expect(await log()).toEqual(["hello", "second"]);
  });

  test("a master without Ansible settles the task that ran, and stops at the next", async () => {
    const other = lab.host("m2");
    const inventory = "[runbook_history]\nm2\n[web]\nweb1\n";
    await Promise.all([lab.operator, other].map((one) => one.write("/srv/inventory", inventory)));
    const { start, log, logged } = await play([
      { tally: { line: "one", gate: "/srv/open" } },
      { tally: { line: "two" } },
    ]);
    const running = start("apply", "fix.yaml", "-i", "/srv/inventory", "--yes");
    await logged("one");
    running.kill("SIGKILL");
    await running.done;
    await host.write("/srv/open", "");
    const { code, stdout, stderr } = await lab.runbook(["resume", "-i", "/srv/inventory", "--yes"], {
      on: other,
    });
    expect(stdout + stderr).toMatch(/the module tally needs Ansible/);
    expect([code, await log()]).toEqual([1, ["one"]]);
  });

  test("filters and lookups of the site's are Ansible's, and lint names them and runs none", async () => {
    const { folder, run, apply } = await play(
      [
        holds("text | shout(end='?') == text.upper() ~ '?'", "(3 | halves).half == 1.5"),
        { debug: { msg: "{{ lookup('strongbox_secret', 'hsifdrows') }}" } },
        holds("lookup('strongbox_secret', 'ab') == 'the-ba'"),
        { debug: { msg: "{{ 3 | shout }}" } },
      ],
      { vars: { strongbox_prefix: "the-", text: "{{ '{{ a }}' }}" } },
    );
    await lab.operator.sh(`echo 'open("${folder}/ran", "w")' >>${folder}/filter_plugins/words.py`);
    const { events } = await run("lint", "fix.yaml", "-i", "web1,");
    expect(events.at(-1).plugins).toEqual(["filter halves", "filter shout", "lookup strongbox_secret"]);
    expect(await lab.operator.sh(`ls ${folder}`)).not.toMatch(/^ran$/m);
    const { statuses, shown, finished, stdout } = await run(...apply);
    expect(statuses, stdout).toEqual(["ok", "ok", "ok", "failed"]);
    expect(shown).toContain("‹hidden›");
    expect(finished[3].message).toMatch(/the filter shout failed in Ansible: /);
  });

  test("an option that only Ansible has hands the task on, with its files and variables", async () => {
    const { folder, run, apply } = await play(
      [
        { template: { src: "rack.j2", dest: "/srv/rack", newline_sequence: "\r\n" } },
        { assemble: { src: "parts", dest: "/srv/large", remote_src: false } },
      ],
      { vars: { rack: "x{{ 3000 }}" } },
    );
    const sum = await lab.operator.sh(
      `mkdir ${folder}/files/parts; head -c 1500000 /dev/urandom | tee ${folder}/files/parts/one | cksum`,
    );
    const { statuses, stdout, stderr, events } = await run(...apply, "--yes");
    expect(statuses, stdout + stderr).toEqual(["changed", "changed"]);
    expect(events.flatMap(({ changes = [] }) => changes).map(({ change }) => change.kind)).toEqual([
      "ansible",
      "ansible",
    ]);
    expect([await host.read("/srv/rack"), await host.sh("cksum </srv/large")]).toEqual([
      "rack x3000 of web1\r\n",
      sum,
    ]);
  });

  test.runIf(version === "2.20")(
    "the modules of installed collections run, by their old short names too",
    async () => {
      const { run, apply } = await play([
        {
          synchronize: { src: "note.txt", dest: "/home/alice/note.txt", owner: false },
          become: true,
          become_user: "alice",
        },
        { "community.general.archive": { path: "/home/alice/note.txt", dest: "/srv/note.gz" } },
      ]);
      const { statuses, stdout } = await run(...apply, "--yes");
      expect(statuses, stdout).toEqual(["changed", "changed"]);
      expect(await host.sh("stat -c %U /home/alice/note.txt; zcat /srv/note.gz")).toBe(
        "alice\nfrom the playbook",
      );
    },
  );
});
