import { join } from "node:path";
import { expect, test } from "vitest";
import { loadCandidates } from "../../../src/playbook/diagnose/candidates.ts";
import { applyPlaybook } from "../../../src/runs/apply.ts";
import { describeAlerts, readAlerts } from "../../../src/runs/diagnose/alerts.ts";
import { respond } from "../../../src/runs/diagnose/respond.ts";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";
import { serve } from "./server.ts";

const alert = (alertname: string, labels = {}, state = "active") => ({
  labels: { alertname, ...labels },
  startsAt: "2026-03-01T09:58:00.000Z",
  status: { state },
});
const ask = async (listener, more = {}) =>
  readAlerts({ url: new URL(`${await serve(listener)}/am/`), seconds: 30, ...more });

test("only alerts that are not suppressed count, and their labels are one line of text", async () => {
  const alerts = [alert("A", { node: "w1\n\x1b[2J" }), alert("B", {}, "suppressed")];
  let asked: unknown;
  const { firing, suppressed } = await ask(
    ({ url, headers }, response) => {
      asked = [url, headers.authorization];
      response.end(JSON.stringify(alerts));
    },
    { token: "t" },
  );
  expect([asked, suppressed]).toEqual([["/am/api/v2/alerts", "Bearer t"], 1]);
  expect(describeAlerts(firing)).toBe("alert A on w1 \\x1b[2J, since 2026-03-01 09:58 UTC");
});

test.each([
  ["is slow", () => {}, "no whole answer"],
  ["stops half-way", (_, response) => response.write("["), "no whole answer"],
  ["hangs up", (_, response) => response.destroy(), "socket hang up"],
  ["redirects", (_, response) => response.writeHead(302, { location: "/login" }).end("[]"), "status 302"],
  ["is a login page", (_, response) => response.end("<html>"), "not Alertmanager's list"],
  ["says nothing", (_, response) => response.end(), "not Alertmanager's list"],
])("an Alertmanager that %s is an error, never no alerts", async (_, listener, message) => {
  const seconds = message.startsWith("no whole") ? 0.2 : 30;
  await expect(ask(listener, { seconds })).rejects.toMatchObject({
    exitCode: 1,
    message: expect.stringContaining(message),
  });
});

const incident = (name: string, header = "", last = "") => `alerts: [Full]
${header}
detect:
  - hosts: all
    tasks:
      - { probe: cat /srv/${name}, register: state }
      - { finding: It is full, when: state.stdout == 'full' }
plays:
  - hosts: affected
    tasks:
      - copy: { dest: /srv/${name}, content: free }
      - { shell: echo ${name} >>/srv/log, irreversible: true }
      ${last}
`;

function siteWith(playbooks: Record<string, string>, onChecks = (_) => {}) {
  const at = fakeWorkspace(2);
  for (const [name, text] of Object.entries(playbooks)) {
    at.writeBeside(`${name}.yaml`, text);
    for (const host of at.hosts) host.write(`/srv/${name}`, host === at.host ? "full" : "free");
  }
  const files = Object.keys(playbooks).map((name) => join(at.folder, `${name}.yaml`));
  const candidates = loadCandidates(new Map(), files).candidates.filter(({ playbook }) =>
    files.includes(playbook.file),
  );
  const alerts = Array.from({ length: 100 }, (_, n) => ({ name: "Full", place: `$(n${n})`, since: "" }));
  const once = (allow: string[]) =>
    at.command({}, (runner) =>
      respond(runner, candidates, alerts, {
        ...{ inventory: at.inventory, deadline: 60, onChecks },
        allowed: new Set(candidates.filter(({ playbook }) => allow.includes(playbook.name))),
        apply: ({ playbook }, reason) =>
          applyPlaybook({ ...runner, reason }, playbook.file, {
            ...{ inventory: at.inventory, takesTurn: true },
            maxRepeats: { times: 2, seconds: 86_400, countsUndone: true },
          }),
      }),
    );
  return { at, once };
}

test("a hundred alerts start one run, only if it is allowed and confirmed, and are its reason", async () => {
  const { at, once } = siteWith({ disk: incident("disk") });
  expect([(await once([])).code, at.store.ids()]).toEqual([3, []]);
  expect([(await once(["disk"])).code, (await once(["disk"])).code]).toEqual([0, 0]);
  expect(at.logs()).toEqual([["disk"], []]);
  expect(at.store.ids().map((run) => at.store.overview(run).reason)).toEqual([
    "alert Full on $(n0), $(n1), $(n10) and 97 more",
  ]);
});

test("two that respond at once fix it once", async () => {
  const { at, once } = siteWith({ disk: incident("disk") });
  const codes = (await Promise.all([once(["disk"]), once(["disk"])])).map(({ code }) => code);
  expect([codes.every((code) => code === 0 || code === 4), at.log()]).toEqual([true, ["disk"]]);
});

test("an effect waits for its cause", async () => {
  const { at, once } = siteWith({ a: incident("a", "caused_by: { b: any_host }"), b: incident("b") });
  expect([(await once(["a"])).code, at.log()]).toEqual([3, []]);
  expect([(await once(["a", "b"])).code, at.log()]).toEqual([0, ["b", "a"]]);
});

test("a fix that fails and is rolled back is not tried for ever", async () => {
  const text = incident("disk", "", "- fail:").replace("irreversible: true", "undo: echo back >>/srv/log");
  const { once } = siteWith({ disk: text });
  expect([(await once(["disk"])).code, (await once(["disk"])).code, (await once(["disk"])).code]).toEqual([
    1, 1, 3,
  ]);
});

test.each([
  ["does nothing", "- { debug: {}, when: false }"],
  ["does not help", "- { shell: 'true', irreversible: true }"],
])("a fix that %s needs a person, and its effect waits", async (_, task) => {
  const useless = incident("b").replace(/- copy:.*/s, task);
  const { at, once } = siteWith({ a: incident("a", "caused_by: { b: any_host }"), b: useless });
  expect([(await once(["a", "b"])).code, at.log()]).toEqual([3, []]);
});

test("an incident that another's fix has cured needs nobody", async () => {
  const { once } = siteWith({
    a: incident("a"),
    b: incident("b", "", "- copy: { dest: /srv/a, content: free }"),
  });
  expect((await once(["b"])).code).toBe(0);
});

test.each([
  ["helps", incident("a", "", "- not_checked: the queue"), 1, "ruled-out"],
  ["does not help", incident("a").replace(/- copy:.*/s, "- not_checked: the queue"), 3, "confirmed"],
])("a fix that %s is checked again, though it could not look at something", async (_, a, code, verdict) => {
  let after: unknown;
  const { once } = siteWith({ a }, (checks) => {
    after = checks[0].verdict;
  });
  expect([(await once(["a"])).code, after]).toEqual([code, verdict]);
});
