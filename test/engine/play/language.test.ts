import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fails, gated, needsOpen, note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const SITE = "[web]\nnode1\n[rack1]\nnode2\n[mons]\n";
const texts = ({ notices }) => notices.map(({ text }) => text).join("\n");
const echo = (text, more = {}) => note("echo", { shell: `echo ${text} >> /srv/log`, ...more });
const play = (hosts, tasks, more = {}) => ({ hosts, gather_facts: false, tasks, ...more });

describe("a group that the inventory lacks", () => {
  const apply = async (playbook, options = {}) => {
    const at = fakeWorkspace(2).write(playbook).writeBeside("site.ini", SITE);
    return { at, ...(await at.apply({ inventory: [join(at.folder, "site.ini")], ...options })) };
  };
  const second = (hosts) => [play("web", [note("first")]), play(hosts, [note("second")])];

  test.each(["cfs_image", "all:&cfs_image", "cfs_image[0]", "mgrs", "{{ group | default('cfs_image') }}"])(
    "is empty in %s, with a warning before any task",
    async (hosts) => {
      const { at, code, events } = await apply(second(hosts));
      expect([code, at.logs()]).toEqual([0, [["first"], []]]);
      expect(events.find(({ type }) => type === "notice" || type === "task-started").text).toContain(
        "counts as empty",
      );
    },
  );

  test("fails the run if it turns out to leave no play a host", async () => {
    const { code, summary } = await apply([
      play("{{ hostvars.node1.target | default('all') }}:&other", [note("it")]),
    ]);
    expect([code, summary.reason]).toEqual([1, "No play has a host."]);
  });

  test("is refused if it is a near miss of another name for a role", async () => {
    const at = fakeWorkspace(2)
      .write([play("all", [note("first")]), play("Managment_Worker", [])])
      .writeBeside("site.ini", "[workers]\nnode1\n");
    const { code, stderr } = await at.apply({ inventory: [join(at.folder, "site.ini")] });
    expect([code, stderr]).toEqual([2, expect.stringContaining('did you mean "Management_Worker"')]);
  });

  test("stops the run if it came from -e by way of a fact", async () => {
    const playbook = [
      play("node1", [{ set_fact: { spared: "{{ given }}" } }]),
      play("all:!{{ hostvars.node1.spared }}", [note("it")]),
    ];
    const { at, code, summary } = await apply(playbook, { extraVars: ["given=databases"] });
    expect([code, at.logs(), summary.reason]).toEqual([1, [[], []], expect.stringContaining('"databases"')]);
  });

  test.each(["rack1:rack2", "node2:node_2"])(
    "may be a sibling or another spelling, as in %s",
    async (hosts) => {
      const { at, code } = await apply(second(hosts));
      expect([code, at.logs()]).toEqual([0, [["first"], ["second"]]]);
    },
  );

  test.each([
    ["a near miss", second("wbe"), {}, 'did you mean "web"'],
    ["a near miss that would spare nobody", second("all:!Web"), {}, 'did you mean "web"'],
    ["a name from -e", second("{{ group }}_nodes"), { extraVars: ["group=other"] }, "comes from -e"],
    ["a name from --limit", second("web"), { limit: "cfs_image" }, "matches no host"],
    ["all that the playbook has", [play("cfs_image", [note("it")])], {}, "matches no host"],
    [
      "one that detect names",
      { detect: second("cfs_image").map(({ hosts }) => play(hosts, [needsOpen])) },
      {},
      "matches no host",
    ],
    [
      "a near miss of an added one",
      [play("web", [{ group_by: "key=chosen" }]), play("chosne", [])],
      {},
      '"chosen"',
    ],
  ])("is refused if it is %s", async (_, playbook, options, says) => {
    const { at, code, stderr } = await apply(playbook, options);
    expect([code, at.host.logins, stderr]).toEqual([2, [], expect.stringContaining(says)]);
  });
});

describe("add_host and group_by", () => {
  const adding = (tasks, more = {}) => [
    play("node1", [{ add_host: { name: "node2", groups: "extra", word: "{{ '{{ x }}' }}", ...more } }]),
    play("extra", tasks),
  ];
  const ONE = { inventory: ["node1,"] };

  test("an added host is reached by a resume and a rollback, with its variables as data", async () => {
    const at = fakeWorkspace(2).write(adding([gated(), echo("{{ word | quote }}")]));
    const run = at.apply(ONE);
    await at.logged("begun", at.hosts[1]);
    run.kill();
    await run;
    at.open(at.hosts[1]);
    expect((await at.resume()).code).toBe(0);
    expect((await at.rollback()).code).toBe(0);
    expect(at.logs()).toEqual([[], ["begun", "ended", "{{ x }}", "unecho", "ungated"]]);
  });

  test("its password stays out of what the run stores", async () => {
    const at = fakeWorkspace(2).write(adding([note("it")], { ansible_password: "{{ 'pw' ~ 42 }}" }));
    expect((await at.apply(ONE)).code).toBe(0);
    expect(at.stored()).not.toContain("pw42");
  });

  test("another machine has the group_vars of a group that is made only after the take-over", async () => {
    const at = fakeWorkspace(1).withKeepers("keeper1");
    at.write([
      play("nodes", [needsOpen, { group_by: "key=late" }], { on_failure: "keep" }),
      play("late", [echo("{{ word }} {{ own }}")], { vars_files: "{{ inventory_hostname }}.yaml" }),
    ]);
    at.writeBeside("group_vars/late.yaml", { word: "found" }).writeBeside("node1.yaml", { own: "too" });
    expect((await at.apply()).code).toBe(1);
    for (const name of ["group_vars", "node1.yaml"]) rmSync(join(at.folder, name), { recursive: true });
    at.changeMachine();
    at.open();
    const resumed = await at.resume();
    expect([resumed.code, at.log()], resumed.stdout + resumed.stderr).toEqual([0, ["found too"]]);
  });

  test("--limit keeps an added host out, and says so", async () => {
    const at = fakeWorkspace(2).write(adding([note("it")]));
    const run = await at.apply({ ...ONE, limit: "node1" });
    expect([at.logs(), texts(run)]).toEqual([[[], []], expect.stringContaining("--limit keeps")]);
  });

  test("a dry run says when it cannot know the hosts", async () => {
    const first = [note("ask", { register: "said" }), { add_host: "name={{ said.stdout }} groups=extra" }];
    const at = fakeWorkspace(2).write([play("node1", first), play("extra", [note("it")])]);
    expect(texts(await at.apply({ dryRun: true }))).toContain('Where "extra" runs depends on');
  });

  test("a name that ssh would take for an option fails the task", async () => {
    const at = fakeWorkspace(2).write(adding([note("it")], { ansible_host: "-oProxyCommand=x" }));
    expect((await at.apply(ONE)).finished[0].message).toContain("starts with a dash");
  });
});

describe("vars_prompt", () => {
  const asking = (prompt, tasks, more = {}) =>
    play("all", tasks, { vars_prompt: [{ name: "word", ...prompt }], ...more });
  const answering = (...answers) => {
    const asked: unknown[] = [];
    return { asked, ask: async (...question) => asked.push(question) && answers.shift() };
  };

  test("each play has its own answer, which no later play sees, and a resume keeps", async () => {
    const open = { private: false, prompt: "Which?", default: "none" };
    const at = fakeWorkspace().write([
      asking(open, [echo("{{ word }}"), needsOpen], { on_failure: "keep" }),
      asking(open, [echo("{{ word }}")]),
      asking(open, [echo("{{ word }}")]),
      play("all", [echo("{{ word is defined }}")]),
    ]);
    const { ask, asked } = answering("one", "two", "");
    await at.apply({ ask });
    at.open();
    expect((await at.resume()).code).toBe(0);
    expect([at.log(), asked[0]]).toEqual([
      ["one", "two", "none", "False"],
      ["Which? [none]", true],
    ]);
  });

  test.each([
    ["typed", {}],
    ["given", { extraVars: ["word=hunter22"] }],
  ])(
    "a private answer that was %s is stored nowhere, and a resume and a rollback need it again",
    async (_, options) => {
      const task = echo("{{ word }}", { undo: "echo un{{ word }} >> /srv/log" });
      const at = fakeWorkspace().write([asking({}, [needsOpen, task], { on_failure: "keep" })]);
      await at.apply({ ask: answering("hunter22").ask, ...options });
      at.open();
      expect((await at.resume()).stderr).toContain('asks for "word"');
      expect((await at.resume({ extraVars: ["word=other"] })).stderr).toContain('"word" is not the one');
      const resumed = await at.resume({ ask: answering("hunter22").ask });
      expect((await at.rollback({ extraVars: ["word=hunter22"] })).code).toBe(0);
      expect(at.log()).toEqual(["hunter22", "unhunter22"]);
      expect(at.stored() + resumed.stdout).not.toContain("hunter22");
    },
  );

  test("with no terminal and no default, the run is refused", async () => {
    const at = fakeWorkspace().write([asking({ private: false }, [note("it")])]);
    expect(await at.apply()).toMatchObject({ code: 2, stderr: expect.stringContaining("-e word=VALUE") });
  });

  test("confirm asks until two answers agree, and encrypt gives the hash", async () => {
    const prompt = { confirm: true, encrypt: "md5_crypt", salt: "abcdefgh" };
    const at = fakeWorkspace().write([asking(prompt, [echo("{{ word | quote }}")])]);
    await at.apply({ ask: answering("a", "b", "hunter22", "hunter22").ask });
    // From `openssl passwd -1 -salt abcdefgh hunter22`.
    expect(at.log()).toEqual(["$1$abcdefgh$bEVbdAtiFeCnlJ/pSuS85."]);
  });
});

describe("handlers", () => {
  const lost = note("it", { notify: "nobody" });

  test.each([
    ["its host is ended", [lost, { meta: "end_host" }]],
    ["its play is ended", [lost, { meta: "end_play" }]],
    ["a rescue is at hand", [{ block: [lost, { meta: "flush_handlers" }], rescue: [note("rescued")] }]],
  ])("a notify with no handler fails though %s", async (_, tasks) => {
    const at = fakeWorkspace().write(tasks);
    expect([(await at.apply()).code, at.log()]).toEqual([1, ["it", "unit"]]);
  });

  test.each([
    ["nothing notifies it", [], 0],
    ["a task names it", ["wrong"], 2],
    ["a template names it", ["{{ 'wrong' }}"], 1],
  ])("with a bad value, if %s", async (_, notify, code) => {
    const handlers = [{ name: "wrong", service: { name: "none", state: "reload" } }];
    expect(
      (
        await fakeWorkspace()
          .write([note("it", { notify })], { handlers })
          .apply()
      ).code,
    ).toBe(code);
  });
});

describe("special variables", () => {
  test.each(["ansible_playbook_python", "ansible_diff_mode", "ansible_failed_hosts", "inventory_file"])(
    "%s is an error even behind a default, unless it is given",
    async (name) => {
      const at = fakeWorkspace().write([echo(`{{ ${name} | default('none') }}`)]);
      expect((await at.apply()).finished[0].message).toContain(`Ansible sets ${name}`);
      await at.apply({ extraVars: [`${name}=given`] });
      expect(at.log()).toEqual(["given"]);
    },
  );

  test("a host that end_host has ended is not among the play's hosts, until the next play", async () => {
    const hosts = echo("{{ (ansible_play_hosts + ['/'] + ansible_play_batch) | join(' ') }}");
    const at = fakeWorkspace(2).write([
      play("all", [{ meta: "end_host", when: "inventory_hostname == 'node1'" }, hosts]),
      play("all", [{ ...hosts, when: "inventory_hostname == 'node2'" }]),
    ]);
    await at.apply();
    expect(at.logs()).toEqual([[], ["node2 / node2", "node1 node2 / node1 node2"]]);
  });

  test("role_name is the playbook's own outside a role", async () => {
    const at = fakeWorkspace().write([{ include_role: { name: "{{ role_name }}" } }], {
      vars: { role_name: "plain" },
    });
    await at.writeBeside("roles/plain/tasks/main.yaml", [echo("{{ role_name }}")]).apply();
    expect(at.log()).toEqual(["plain"]);
  });
});

test("a name in vars_files takes a host's variable over its own default", async () => {
  const at = fakeWorkspace().write([echo("{{ word }}")], {
    vars_files: "{{ stage | default('test') }}.yaml",
  });
  at.writeBeside("test.yaml", { word: "test" }).writeBeside("live.yaml", { word: "live" });
  await at.writeBeside("host_vars/node1.yaml", { stage: "live" }).apply();
  expect(at.log()).toEqual(["live"]);
});

test("a host whose errors are cleared takes part in later plays, and the run still fails", async () => {
  const at = fakeWorkspace(2).write([
    play("all", [{ ...fails, when: "inventory_hostname == 'node2'" }, { meta: "clear_host_errors" }]),
    play("all", [note("later")]),
  ]);
  expect([(await at.apply()).code, at.logs()]).toEqual([1, [["later"], ["later"]]]);
});

test("refresh_inventory fails if the inventory has changed", async () => {
  const at = fakeWorkspace(2).write([play("web", [gated(), { meta: "refresh_inventory" }])]);
  const run = at.writeBeside("site.ini", SITE).apply({ inventory: [join(at.folder, "site.ini")] });
  await at.logged("begun");
  at.writeBeside("site.ini", `${SITE}node3\n`).open();
  expect((await run).finished.at(-1).message).toContain("the inventory has changed");
});

test("reset_connection logs in afresh", async () => {
  const logins = async (tasks) => {
    const at = fakeWorkspace().write([note("one"), ...tasks, note("two")]);
    expect((await at.apply()).code).toBe(0);
    return at.host.logins.length;
  };
  expect(await logins([{ meta: "reset_connection" }])).toBe((await logins([])) + 1);
});

test("a shuffled order is the same after a resume", async () => {
  const at = fakeWorkspace(8).write([needsOpen], { order: "shuffle" });
  const order = ({ events }) => events.find(({ type }) => type === "play-started").hosts;
  expect(order(await at.apply())).toEqual(order(await at.resume()));
});

test("the tags that an include applies may follow from its loop", async () => {
  const include = {
    include_tasks: { file: "it.yaml", apply: { tags: "{{ item }}" } },
    loop: ["a", "b"],
    tags: "always",
  };
  const at = fakeWorkspace()
    .write([include])
    .writeBeside("it.yaml", [echo("{{ item }}")]);
  await at.apply({ tags: ["b"] });
  expect(at.log()).toEqual(["b"]);
});

test("community.general's dict and dict_kv make mappings", async () => {
  const made = "([['a', 1]] | community.general.dict).a ~ (2 | community.general.dict_kv('b')).b";
  const at = fakeWorkspace().write([echo(`{{ ${made} }}`)]);
  await at.apply();
  expect(at.log()).toEqual(["12"]);
});

test("a template may give all of a module's arguments, as data", async () => {
  const loop = [{ dest: "/srv/log", content: "{{ '{{ x }}' }}" }, "text"];
  const at = fakeWorkspace().write([{ copy: "{{ item }}", loop }], { on_failure: "keep" });
  expect([(await at.apply()).finished[0].message, at.log()]).toEqual([
    expect.stringContaining("must give a mapping"),
    ["{{ x }}"],
  ]);
});
