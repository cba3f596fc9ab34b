import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { buildProgram } from "../../src/cli/program.ts";
import { stateFolder } from "../../src/journal/history/disk-store.ts";
import { invocationOfScript } from "../../src/schedule/cron.ts";
import { readRecord } from "../../src/schedule/schedule.ts";
import { invocationOfService } from "../../src/schedule/units.ts";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "runbook-schedule-")));
const checkout = process.cwd();
beforeAll(() => process.chdir(folder));
afterAll(() => {
  process.chdir(checkout);
  rmSync(folder, { recursive: true });
});
afterEach(() => vi.restoreAllMocks());

for (const [name, text] of Object.entries({
  "fix.yaml": `inputs: { word: { secret: true, default: "" }, token: { default: "" } }
plays: [{ hosts: all, tasks: [debug: var=db_password, debug: var=db, debug: var=clientSecret] }]`,
  "secrets.yaml": "word: swordfish",
  "some.txt": "web1",
  "site.ini": "[masters]\nweb1\n",
  key: "",
})) {
  writeFileSync(join(folder, name), text);
}

async function printedFor(...args) {
  let output = "";
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  vi.spyOn(process.stdout, "write").mockImplementation((text) => {
    output += text;
    return true;
  });
  const program = await buildProgram((name) => name === "schedule");
  await program.parseAsync(["schedule", "add", "--print", ...args], { from: "user" });
  return output.replaceAll(folder, "HERE");
}

const printed = (...args) => printedFor("--cron", ...args);
const fix = ["fix.yaml", "-i", "web1,web2"];
const hourly = [...fix, "--every", "1h"];

test("a reason is handed on as one line, without a secret", async () => {
  const given = ["-e", "@secrets.yaml", "--reason", "INC-7\nnew word swordfish"];
  for (const what of [hourly, ["--expire", "--every", "1h"]])
    expect(await printed(...what, ...given)).toContain(" --reason 'INC-7 new word ‹secret word›' ");
});

test("every path is made absolute, and every flag is handed on", async () => {
  const flags =
    "-e @secrets.yaml -e token=7 -l web2,@some.txt --private-key key -u ann -b -f 3 -t a --max-repeats 2/90m --metrics-file m.prom";
  const output = await printed(...hourly, ...flags.split(" "));
  expect(output).toContain(
    " apply HERE/fix.yaml --inventory web1,web2 --limit web2,@HERE/some.txt --tags a --user ann --private-key HERE/key --become" +
      " --max-repeats 2/90m --extra-vars @HERE/secrets.yaml --extra-vars 'token=7' --forks 3 --metrics-file HERE/m.prom" +
      " --yes --deadline 1h --schedule fix ",
  );
  expect(output).not.toContain("swordfish");
});

test("a schedule of expire keeps its site and its login", async () => {
  const flags = "--expire --every 1h -i site.ini -u ann --private-key key -b --local";
  const output = await printed(...flags.split(" "));
  expect(output).toContain(
    " expire --inventory HERE/site.ini --user ann --private-key HERE/key --become --local --yes ",
  );
  expect(readRecord(output)).toMatchObject({ keepers: ["web1"] });
});

test.each([
  ["systemd", [], invocationOfService],
  ["cron", ["--cron"], invocationOfScript],
])("the command is read back from the files of %s as it was given", async (_, scheduler, read) => {
  const text = `token="it's 100% $HOME \\\\ é\n<"`;
  const output = await printedFor(...scheduler, ...hourly, "-e", text, "-u", "ann", "--reason", "expire");
  expect(read(output)).toMatchObject({
    command: "apply",
    argument: "HERE/fix.yaml",
    inventory: ["web1,web2"],
    extraVars: [text],
    user: "ann",
    stateFolder: stateFolder(),
    acts: true,
  });
  expect(read(output.replace(" --yes ", " -yn "))?.acts).toBe(false);
});

test.each([
  [["--every", "15m"], "15m"],
  [["--every", "1d"], "1h"],
  [["--calendar", "daily"], "1h"],
  [["--every", "1m", "--deadline", "90"], "90s"],
])("with %j the deadline is %s", async (flags, deadline) => {
  expect(await printed(...fix, ...flags)).toContain(` --deadline ${deadline} `);
});

test.each([
  [[...hourly, "-e", "word=swordfish"], '"word" is a secret'],
  [[...hourly, "-e", '{"ansible_become_pass": "swordfish"}'], "is a secret"],
  [[...hourly, "-e", "token=7 db_password=swordfish"], '"db_password" is a secret'],
  [[...hourly, "-e", '{"db": {"password": "swordfish"}}'], '"db" is a secret'],
  [[...hourly, "-e", "db=https://ann:swordfish@db/"], '"db" is a secret'],
  [[...hourly, "-e", "token=https://ann:swordfish@db/"], '"token" is a secret'],
  [[...hourly, "-e", "clientSecret=swordfish"], '"clientSecret" is a secret'],
  [[...hourly, "-e", "db=swordfish", "-e", '{"db_password": "{{ db }}"}'], '"db" is a secret'],
  [["--expire", "--every", "1h", "-e", "word=swordfish"], "is a secret"],
  [[...hourly, "-K"], "nobody to ask"],
  [[...hourly, "--private-key", "lost"], "not a file"],
  [[...hourly, "--name", "../x"], "cannot name"],
  [[...hourly, "--name", ""], "cannot name"],
  [[...hourly, "-l", "web3"], "web3"],
  [[...hourly, "--max-repeats", "3"], "3/24h"],
  [[...hourly, "--max-repeats", "0/1h"], "3/24h"],
  [[...hourly, "--calendar", "daily"], "cannot be used with"],
  [[...fix, "--every", "15"], "with a unit"],
  [[...fix, "--every", "0"], "a second or more"],
  [[...fix, "--every", "30s"], "cron cannot run every 30s"],
  [[...fix, "--every", "7m"], "cron cannot run every 7m"],
  [[...fix, "--calendar", "* * * * *\n* * * * * root id"], "five fields"],
  [fix, "say when"],
  [["--every", "1h"], "either a playbook or --expire"],
  [["fix.yaml", "--expire", "--every", "1h"], "either a playbook or --expire"],
  [["kubectl-cleanup", "-i", "web1,", "--every", "1h"], "matches no host"],
])("%j is refused", async (args, message) => {
  await expect(printed(...args)).rejects.toThrow(message);
});

describe("schedules of format 1", () => {
  const fixture = (name) => readFileSync(new URL(`fixtures/format-1/${name}`, import.meta.url), "utf8");

  test("are still read", () => {
    const stateFolder = "/root/.local/state/runbook";
    expect(readRecord(fixture("runbook-kubectl-cleanup.service"))).toEqual({
      name: "kubectl-cleanup",
      playbook: "kubectl-cleanup",
      when: { every: 900 },
      stateFolder,
      metricsFile: "/srv/cleanup.prom",
    });
    expect(readRecord(fixture("expire.sh"))).toEqual({
      name: "expire",
      when: { calendar: "30 2 * * *" },
      stateFolder,
    });
  });

  test.each(["runbook-kubectl-cleanup.service", "expire.sh"])(
    "still have a command line that is taken: %s",
    async (name) => {
      const args = /bin\/runbook (.*?)( \\)?$/m.exec(fixture(name))?.[1]?.split(" ") ?? [];
      const program = await buildProgram((command) => command === args[0]);
      const action = vi.fn();
      program.commands.find((command) => command.name() === args[0])?.action(action);
      await program.parseAsync(args, { from: "user" });
      expect(action.mock.calls[0]?.[1]).toMatchObject({ yes: true, schedule: args.at(-1) });
    },
  );

  test("are told from newer ones, damaged ones and files that are not ours", () => {
    const text = fixture("expire.sh");
    expect(readRecord(text.replace('"format":1', '"format":2'))).toContain("format 2");
    expect(readRecord(text.replace('"when"', '"whn"'))).toContain("damaged");
    expect(readRecord("[Service]\n")).toBeUndefined();
  });

  const recordWith = (fields) =>
    `# runbook-schedule ${JSON.stringify({ format: 1, name: "a", when: { every: 60 }, stateFolder: "/s", ...fields })}`;

  test.each([
    { when: { every: "soon" } },
    { when: { every: 0 } },
    { when: { calendar: 5 } },
    { playbook: ["a"] },
    { metricsFile: true },
  ])("are damaged if a field is %j", (fields) => {
    expect(readRecord(recordWith(fields))).toBe("its record is damaged");
  });

  test("may have a field that a later release added, or a later format of any shape", () => {
    expect(readRecord(recordWith({ added: 1 }))).toEqual({
      name: "a",
      when: { every: 60 },
      stateFolder: "/s",
    });
    expect(readRecord(recordWith({ format: 2, when: "daily" }))).toContain("format 2");
  });
});
