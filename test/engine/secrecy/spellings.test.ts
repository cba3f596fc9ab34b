import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Secrets } from "../../../src/base/secrets.ts";
import { Site } from "../../../src/engine/variables/site.ts";
import { Variables } from "../../../src/engine/variables/variables.ts";
import { emptyInventory } from "../../../src/inventory/inventory.ts";
import { renderText } from "../../../src/template/index.ts";
import { buildReport } from "../../../src/views/report/model.ts";
import { needsOpen, note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

/** No filter below alters digits but base64 and reverse, so these show wherever a part of the secret does. */
const MARKS = ["90817", "26354"];
const awkward = fc.string({
  unit: fc.constantFrom(..."aZnux'\"\\ \n\t%&$#:{[,-+/.*äßİ€😀\u0001\u00a0"),
  maxLength: 6,
});
const secrets = fc.tuple(awkward, awkward, awkward).map(([a, b, c]) => a + MARKS[0] + b + MARKS[1] + c);

const reversed = (text) => [...text].reverse().join("");
const inBase64 = (mark) =>
  [0, 1, 2].map((skip) => Buffer.from(mark.slice(skip, skip + 3)).toString("base64"));
const TRACES = new RegExp(
  MARKS.flatMap((mark) => [mark, reversed(mark), [...mark].join("_"), ...inBase64(mark)]).join("|"),
);

const FILTERS = [
  ...["upper", "lower", "trim", "quote", "string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml"],
  ...["to_json(ensure_ascii=false)", "to_yaml(width=10)", "regex_escape", "b64encode"],
].map((filter) => (inner) => `(${inner} | string | ${filter})`);
const STEPS = [
  ...FILTERS,
  (inner) => `[${inner}]`,
  (inner) => `({'user': 'a', 'password': ${inner}} | to_nice_yaml)`,
  (inner) => `({(${inner} | string): 1} | to_json)`,
  (inner) => `('user:' ~ ${inner})`,
  (inner) => `(${inner} | string)[::-1]`,
  (inner) => `(${inner} | string | replace('a', 'b') | replace('\\n', '+'))`,
  (inner) => `('%s=%r' % ('key', ${inner}))`,
];
const expressions = fc
  .tuple(
    fc.constantFrom("pw", "item.password", "item['password']", "item.get('password')"),
    fc.array(fc.constantFrom(...STEPS), { maxLength: 3 }),
  )
  .map(([source, steps]) => steps.reduce((inner, step) => step(inner), source));

function masked(secret, template) {
  const site = new Site({ inventory: emptyInventory, extraVars: new Map([["pw", secret]]), inputs: ["pw"] });
  site.secrets.add("pw", secret);
  const locals = new Map([
    [
      "item",
      new Map([
        ["user", "operator"],
        ["password", secret],
      ]),
    ],
  ]);
  const text = renderText(template, new Variables(site, "node1", {}, locals));
  return { text, secrets: site.secrets, shown: site.secrets.mask(text) };
}

test("no chain of filters shows a secret, and what an undo needs of it can be put back", () => {
  const forms = fc.constantFrom(
    "a {{ X }} z",
    "{% set held = X %}a {{ held }} z",
    "{% for one in [X] %}a {{ one }} z{% endfor %}",
  );
  const property = fc.property(secrets, expressions, forms, (secret, expression, form) => {
    const { text, secrets, shown } = masked(
      secret,
      form.replace("X", () => expression),
    );
    const asDiff = `+${text.replaceAll("\n", "\n+")}`;
    expect([shown, secrets.mask(asDiff), secrets.mask(JSON.stringify(text))].join()).not.toMatch(TRACES);
    expect(secrets.mask(shown)).toBe(shown);
    expect(secrets.unmask(secrets.maskNeeded(text))).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});

test("nor does a program that quotes, escapes or encodes it", () => {
  const hex = (text, prefix, width) =>
    text.replace(/[^a-z\d]/gi, (one) => prefix + one.charCodeAt(0).toString(16).padStart(width, "0"));
  const bytesOf = (text) => Buffer.from(text).toString("latin1");
  const spellers = fc.constantFrom(
    encodeURIComponent,
    (text) => `${new URLSearchParams({ password: text })}`,
    (text) => JSON.stringify(JSON.stringify(text)),
    (text) => hex(text, "\\u", 4),
    (text) => hex(bytesOf(text), "\\x", 2),
    (text) => bytesOf(text).replace(/[\x80-\xff]/g, (one) => `\\${one.charCodeAt(0).toString(8)}`),
    (text) => text.replace(/["']/g, (one) => `&#${one.charCodeAt(0)};`),
    (text) => text.toUpperCase(),
    (text) => Buffer.from(`user:${text}\nmore`).toString("base64"),
  );
  const property = fc.property(secrets, spellers, (secret, spell) => {
    expect(masked(secret, "").secrets.mask(`a ${spell(secret)} z`)).not.toMatch(TRACES);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  ["{{ item.user | upper }} {{ [item] | map(attribute='user') | first }}", "OPERATOR operator"],
  ["{{ 'enabled' if pw else 'disabled' }}", "enabled"],
  ["{{ item | to_json }}", '{"user": "operator", "password": "‹secret pw›"}'],
  ["{{ pw | list | join('_') }} {{ pw[:-1] }}", "‹hidden› ‹hidden›"],
])("%s is shown as %s", (template, shown) => {
  expect(masked("sesame-4711", template).shown).toBe(shown);
});

test("a secret of any length is masked, even one that is a word of its own placeholder", () => {
  const all = new Secrets();
  const long = "0123456789".repeat(20_000);
  all.add("long", long);
  all.add("pw", "secret");
  expect(all.mask(all.mask(`${long} secret`))).toBe("‹secret long› ‹secret pw›");
});

describe("in a run", () => {
  const values = { pw: `it's "${MARKS[0]}"`, pw2: `pä${MARKS[1]}ss` };
  const GIVEN = { extraVars: [JSON.stringify(values)], verbosity: 3, diff: true };
  const withSecrets = (tasks, more = {}) =>
    fakeWorkspace().write({
      inputs: { pw: { secret: true }, pw2: { secret: true } },
      plays: [{ hosts: "all", on_failure: "keep", tasks, ...more }],
    });
  const exposed = (at, results) =>
    JSON.stringify([results, at.stored(), buildReport(at.store.read(at.store.ids()[0]).events)]).replace(
      /\\*"(sum|checksum|hash|salt|key|storedAs|file|at|run)\\*":\\*"[^"]*"|\d{8}-\d{6}-\w+/g,
      "",
    );

  test("no spelling is in a file's diff, a path, a name, a topic or a loop's item, and all is undone", async () => {
    const at = withSecrets(
      [
        { name: "For {{ pw | upper }}", copy: { dest: "/srv/app.yml", content: "users: {{ [pw] }}\n" } },
        { probe: "false", ignore_errors: true, loop: [{ user: "a".repeat(41), password: "{{ pw }}" }] },
        {
          copy: { dest: "/srv/{{ pw2 | upper }}", content: "x" },
          notify: "to {{ pw2[::-1] }}",
          register: "made",
        },
        {
          file: { path: "/srv/link", src: "/srv/{{ item[::-1] }}", state: "link", force: true },
          loop: ["{{ pw2 }}"],
        },
        { copy: { dest: "/srv/app.json", content: { password: "{{ pw2 }}" } } },
        note("{{ pw2 | upper }}"),
        needsOpen,
        { debug: { msg: "{{ made.dest }} {{ made.dest | b64encode }}" } },
        { debug: { var: "pw2[1:]" } },
      ],
      { handlers: [note("handled", { listen: "to {{ pw2[::-1] }}" })] },
    );
    const results = [await at.apply({ ...GIVEN, dryRun: true }), await at.apply(GIVEN)];
    at.open();
    results.push(await at.resume(GIVEN));
    const upper = values.pw2.toUpperCase();
    expect(at.host.read(`/srv/${upper}`)).toBe("x");
    results.push(await at.rollback({ ...GIVEN, dryRun: true }), await at.rollback(GIVEN));
    expect(results.slice(1).map(({ code }) => code)).toEqual([1, 0, 0, 0]);
    expect([at.host.files.list("/srv"), at.log()]).toEqual([
      ["log", "open"],
      [upper, "handled", "unhandled", `un${upper}`],
    ]);
    expect(exposed(at, results)).not.toMatch(TRACES);
  });

  test("a path that is made of a no_log result is hidden, and the rest of it is shown", async () => {
    const at = withSecrets([
      { probe: "cat /srv/token", register: "token", no_log: true },
      {
        copy: { dest: "/srv/{{ item | upper }}.{{ ending }}", content: "x" },
        loop: "{{ token.stdout_lines }}",
        vars: { ending: "allowed" },
      },
    ]);
    at.host.write("/srv/token", `t${MARKS[0]}`);
    const results = [await at.apply(GIVEN), await at.rollback()];
    expect(results[0].stdout).toMatch(/\/srv\/‹hidden \w+›\.allowed/);
    expect([results[1].code, at.host.files.list("/srv")]).toEqual([0, ["token"]]);
    expect(exposed(at, results)).not.toMatch(TRACES);
  });

  test("a result that is cut short in a message does not show the start of a secret", async () => {
    const facts = { padding: "x".repeat(545), last: "{{ pw2 }}-{{ pw2 }}-{{ pw2 }}" };
    const at = withSecrets([{ set_fact: facts, until: "false", retries: 1, delay: 0 }]);
    const { message } = (await at.apply(GIVEN)).finished[0];
    expect(message).toMatch(/the last result was .*'last': …$/);
  });

  test("an undo whose path was stored on the host, and is gone, fails and says so", async () => {
    const at = withSecrets([{ copy: { dest: "/srv/{{ pw2 | upper }}", content: "x" } }]);
    await at.apply(GIVEN);
    at.host.files.remove("/var/lib/runbook");
    expect(await at.rollback(GIVEN)).toMatchObject({ code: 3, stdout: expect.stringMatching(/is\s+gone/) });
  });
});
