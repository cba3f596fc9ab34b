import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { toJson, toValue, Unread, Unreadable } from "../../src/base/values/value.ts";
import {
  analyse,
  evaluate,
  holds,
  lazyDict,
  OMIT,
  pythonRegex,
  regexReplace,
  render,
  renderDeep,
  renderShell,
  renderText,
  type Scope,
  TemplateError,
} from "../../src/template/index.ts";

function scopeOf(data = {}, rest: Partial<Scope> = {}): Scope {
  const variables = toValue(data);
  return { get: (name) => variables.get(name), names: () => variables.keys(), folders: [], ...rest };
}

function refusalOf(work: () => unknown): string {
  try {
    work();
  } catch (error) {
    if (error instanceof TemplateError) return `${error.message}; ${error.hint}`;
    throw error;
  }
  return "nothing was refused";
}

const scope = scopeOf({ r: { rc: 0, stdout: "12" }, name: "web", hosts: ["a", "b c"], off: "false" });

describe("undefined values", () => {
  test.each([
    ["r.rcc != 0", 'r has no attribute "rcc"; did you mean "rc"?'],
    ["not nmae", '"nmae" is undefined; did you mean "name"?'],
    ["(r.rcc != 0) | default(true)", "rcc"],
    ["r.rcc is not none", "rcc"],
    ["r.rcc in []", "rcc"],
    ["[r] | selectattr('rcc', 'ne', 0)", "rcc"],
    ["hosts[2]", "a list of length 2"],
    ["r.stdout > 5", "| int"],
  ])("%s is an error", (expression, words) => {
    expect(refusalOf(() => holds(expression, scope))).toContain(words);
  });

  test("a variable whose own template is undefined counts as undefined", () => {
    const nested = scopeOf({}, { get: (name) => render(name === "a" ? "{{ typo }}" : "{{ 1 / 0 }}", scope) });
    expect(evaluate("[a | default(1), a.b is defined]", nested)).toEqual([1, false]);
    expect(refusalOf(() => evaluate("a", nested))).toContain('"typo" is undefined');
    expect(refusalOf(() => evaluate("b | default(1)", nested))).toContain("division by zero");
  });

  test("omit drops its entry", () => {
    const args = toValue({ mode: "{{ m | default(omit) }}", list: ["{{ omit }}", "{{ r.rc }}"] });
    expect(toJson(renderDeep(args, scope))).toEqual({ list: [0] });
    expect(render("{{ omit }}", scope)).toBe(OMIT);
  });
});

describe("values that only a real run could give", () => {
  const unknown = new Unreadable("unknown", "Edit");
  const dry = scopeOf({ u: unknown, r: { rc: 0, stdout: unknown }, list: [unknown] });

  test.each([
    "u",
    "u.rc",
    "u is defined",
    "u | default(1)",
    "r.stdout | default('')",
    "r.get('stdout')",
    "r | to_json",
    "r | to_yaml",
    "r ~ ''",
    "r == r",
    "1 in list",
    "list | join",
    "list | select",
    "list | select('defined')",
    "list | first",
    "list | sort",
    "list | unique",
    "list | sum",
    "list | flatten",
    "[r] | map(attribute='stdout')",
  ])("%s depends on its task", (expression) => {
    expect(() => evaluate(expression, dry)).toThrow(Unread);
  });

  test("what is known stays usable", () => {
    expect(holds("r.rc == 0 or u", dry)).toBe(true);
  });
});

describe("conditions", () => {
  test.each([
    ["hosts", true],
    ["r.rc", false],
    ["{{ r.rc == 0 }}", true],
    ["{{ r.stdout }} > 5", true],
    ["{{ off }}", false],
    ["'{{ name }}1' in 'web1'", true],
    ["off | bool", false],
  ])("%s is %s", (expression, result) => {
    expect(holds(expression, scope)).toBe(result);
  });

  test("the text false is not taken for true", () => {
    expect(refusalOf(() => holds("off", scope))).toContain("| bool");
  });

  test("text is never run", () => {
    const host = scopeOf({ out: "{{ 1 + 1 }}", code: "1 == 1" });
    expect(render("{{ out }}", host)).toBe("{{ 1 + 1 }}");
    expect(holds("'{{ out }}' == out", host)).toBe(true);
    expect(refusalOf(() => holds("{{ code }}", host))).toContain("never run as code");
  });
});

describe("the shell guard", () => {
  test.each([..."'\"`$;|&<>()\\\n"])("stops %j without showing the value", (mark) => {
    const refusal = refusalOf(() => renderShell("rm {{ x }}", scopeOf({ x: `hunter2${mark}` })));
    expect(refusal).toMatch(/\{\{ x \}\} holds shell syntax.*\| quote/);
    expect(refusal).not.toContain("hunter2");
  });

  test.each([
    ["kill {{ r.stdout }} | cat", "kill 12 | cat"],
    ["echo {{ 'a;b' | quote }}", "echo 'a;b'"],
    ["{{ 'a;b' | safe }}", "a;b"],
    [`a="$(cat {{ '$b' | quote }})"`, `a="$(cat '$b')"`],
    [`# it's\necho "'" \\" {{ '$b' | quote }}`, `# it's\necho "'" \\" '$b'`],
    [`su -c "cat {{ 'a b' | quote }}"`, `su -c "cat 'a b'"`],
    ["ls {{ hosts | map('quote') | join(' ') }}", "ls a 'b c'"],
  ])("passes %s", (source, line) => {
    expect(renderShell(source, scope)).toBe(line);
  });

  test.each([
    "{{ 'a;b' | quote | trim }}",
    "{{ ';' ~ name | quote }}",
    "{% for x in [';'] %}{{ x }}{% endfor %}",
  ])("looks only at the last filter of %s", (source) =>
    expect(refusalOf(() => renderShell(source, scope))).toContain("shell syntax"),
  );
});

test.each([`echo "a {{ x | quote }}"`, "echo '{{ x | quote }}'", `echo "$(id) {{ x | quote }}"`])(
  "the shell guard sees that the quotes in %s undo the filter",
  (source) => {
    expect(refusalOf(() => renderShell(source, scopeOf({ x: "$(id)" })))).toContain(
      "move it outside the quotes",
    );
  },
);

describe("analysis", () => {
  test("finds names, attributes and unquoted values", () => {
    const source =
      "{% set own = a.b %}{% for x in c['d'] %}{{ x | quote }}{{ loop.index }}{% endfor %}" +
      "{{ e | lower | default(f) }}{% if g is defined %}{{ (g ~ own) | safe }}{% endif %}";
    expect(analyse(source, "template")).toEqual({
      names: new Set("acefg"),
      attributes: new Set(["b", "d", "index"]),
      guarded: new Set("eg"),
      unquoted: ["{{ loop.index }}", "{{ e | lower | default(f) }}"],
    });
  });

  test.each([
    ["docker ps --format '{{.Status}}'", "{% raw %}{{.Status}}{% endraw %}"],
    ["{{range .items}}", "{% raw %}{{range .items}}{% endraw %}"],
    ["echo ${#list}", "{% raw %}"],
    ["{{ a | lenght }}", 'did you mean "length"?'],
    ["{{ a is ipv4 }}", 'did you mean "ansible.utils.ipv4"?'],
    ["{{ a | map('uper') }}", 'did you mean "upper"?'],
    ["{{ a | selectattr('b', 'mach', 'c') }}", 'did you mean "match"?'],
    ["{{ a | failed }}", "it is a test"],
    ["{{ a | sort(atribute='b') }}", 'did you mean "attribute"?'],
    ["{{ a | replace('b') }}", 'needs the argument "new"'],
    ["{{ a.apend(1) }}", 'did you mean "append"?'],
    ["{{ lookup('dig', 'a') }}", "dns_lookup module"],
    ["{{ a && b }}", "`and`"],
    ["{{ a = 1 }}", "compare with =="],
    ["{{ {{ a }} }}", "needs no braces"],
    ["{{ a", "never closed"],
    ["{% if a %}", "without {% endif %}"],
    ["a\nb\n{% do c %}", "line 3 of the template"],
  ])("refuses %s", (source, words) => {
    expect(refusalOf(() => analyse(source, "template"))).toContain(words);
  });
});

describe("limits", () => {
  test.each([
    ["{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "10,000,000 steps"],
    ["{{ range(10 ** 12) }}", "10,000,000 steps"],
    ["{{ 'a' * 10 ** 10 }}", "16 MiB"],
    ["{% set a = 'a' * 10 ** 6 %}{% for b in range(99) %}{{ a }}{% endfor %}", "16 MiB"],
    ["{{ (['a' * 10 ** 6] * 9999) | to_json }}", "16 MiB"],
    ["{{ 9 ** (9 ** 9) }}", "4300 digits"],
    [`{{ ${"(".repeat(9999)} }}`, "64 levels"],
    [`{{ ${"not ".repeat(99_999)} 1 }}`, "too deeply nested"],
    ["{{ ('a' * 60 ~ 'b') is match('(a+)+$') }}", "5 seconds"],
  ])("case %# ends with the limit's name", (source, limit) => {
    expect(refusalOf(() => render(source, scope))).toContain(limit);
  });

  test.each([
    "constructor",
    "name.constructor",
    "hosts.length",
    "r.__proto__",
    "r | constructor",
    "name.toString()",
    "process",
  ])("%s reaches nothing of JavaScript", (expression) =>
    expect(() => evaluate(expression, scope)).toThrow(TemplateError),
  );

  test("any text gives a result or a clear error", () => {
    const marks = [
      ..."()[]{},.:|~-*%='\"\\ 1",
      "{{",
      "}}",
      "{%",
      "%}",
      "{#",
      " if ",
      " for ",
      " in ",
      " is ",
      "r",
      "hosts",
      "| map",
      "| join",
      "raw",
    ];
    const soup = fc.array(fc.constantFrom(...marks), { maxLength: 10 }).map((parts) => parts.join(""));
    fc.assert(
      fc.property(fc.oneof(soup, fc.string({ unit: "binary" })), (text) => {
        const uses = [
          () => render(text, scope),
          () => render(`{{ ${text} }}`, scope),
          () => renderText(`{% ${text} %}`, scope),
          () => holds(text, scope),
          () => regexReplace(text, pythonRegex(text), text),
        ];
        for (const use of uses) expect(refusalOf(use)).not.toMatch(/^;|\[object/);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

test("a lazy dict computes only what is read", () => {
  const asked: string[] = [];
  const hostvars = lazyDict(
    () => ["a", "b", "c"],
    (host) => (asked.push(host) && host === "x" ? undefined : toValue({ ip: host })),
  );
  const result = evaluate(
    "[hostvars.b.ip, 'x' in hostvars, hostvars | length, hostvars | list]",
    scopeOf({ hostvars }),
  );
  expect(result).toEqual(["b", false, 3, ["a", "b", "c"]]);
  expect(asked).toEqual(["b", "x"]);
});

test("the scope is told what was printed, for masking", () => {
  const told: string[] = [];
  const watched = scopeOf({ secret: "pw" }, { printed: (texts) => told.push(...texts()) });
  renderDeep(["a {{ secret | b64encode }}", "{{ [secret | upper] }}"], watched);
  expect(told).toEqual(["cHc=", "PW"]);
});

test("a template file takes its whitespace settings", () => {
  const source = "  {% if true %}\na\n  {% endif %}\nb\n";
  expect(renderText(source, scope)).toBe("  a\n  b\n");
  expect(renderText(`#jinja2: trim_blocks: False, lstrip_blocks: True\n${source}`, scope)).toBe("\na\n\nb\n");
});

test("lookups read beside the playbook", () => {
  const folder = mkdtempSync(`${tmpdir()}/lookup-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(`${folder}/files`);
  writeFileSync(`${folder}/files/key`, "{{ a }}\n");
  const beside = scopeOf({}, { folders: [folder] });
  expect(evaluate("[lookup('file', 'key'), lookup('pipe', 'ls')]", beside)).toEqual(["{{ a }}", "files"]);
  expect(refusalOf(() => evaluate("lookup('file', 'none')", beside))).toContain(`${folder}/files/none`);
});

test("a replacement keeps bytes that are not UTF-8", () => {
  expect(regexReplace("caf\udce9 = 1\n", pythonRegex("^(\\S+) = \\d$", { multiline: true }), "\\1 = 2")).toBe(
    "caf\udce9 = 2\n",
  );
});

test.each([
  ["a\n{{ 1 + }}", 2],
  ["{{ 1 | nofilter }}", 1],
  ["#jinja2: lstrip_blocks: true\r\na\r\n{# open", 3],
  ["a\n{% if true %}\n{{ 1 }}\n", 2],
  ["{% for n in [1] %}\n{% if false %}\n{% elif nobody %}\n{% endif %}\n{% endfor %}", 3],
  ["{% if true %}\n\n{{ nobody }}\n{% endif %}", 3],
])("an error in the file %j is on line %i", (source, line) => {
  expect(() => renderText(source, scope)).toThrow(expect.objectContaining({ line }));
});
