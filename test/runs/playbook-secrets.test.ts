import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { withoutSecrets, withSecrets } from "../../src/runs/secrets/playbook-files.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { fails, needsOpen, note } from "./tasks.ts";

// What is to be withheld stands in «».
test.each([
  "- hosts: all\n  vars:\n    ansible_password: «one» # why\n    ansible_user: bob\n",
  "- hosts: all\n  vars: { ansible_become_pass: «'o, ne'», port: 1 }\n",
  "ansible_ssh_private_key: «|\n  one\n  two»\nnext: 1\n",
  'ansible_password: "{{ vault.root | trim }}"\nvault: { root: "{{ deep }}" }\ndeep: «123456»\ntrim: open\n',
  'ansible_password: «"pre-{{ ansible_host }}"»\nansible_host: node1\n',
  "first: &pw «one»\nansible_password: *pw\n",
  '{"ansible_password": «"one"»}',
  "inputs:\n  pw: { default: «one», secret: true }\n  port: { default: 80 }\n",
  "inputs:\n  pw:\n    secret: yes\n    default: [«one», «two»]\n  none: { secret: true, default: null }\n",
  "ansible_password: \"{{ lookup('env', 'PW') }}\"\n",
  "{% if ansible_password %}: not: yaml",
])("a run's copy of %j", (marked) => {
  const text = marked.replace(/[«»]/g, "");
  const { file } = fakeWorkspace().writeBeside("fix.yaml", text);
  const copy = withoutSecrets({ [file]: text }).files;
  expect(copy[file]).toBe(marked.replace(/«.*?»/gs, '"‹withheld›"'));
  expect(withSecrets(copy)[file]).toBe(text);
});

describe("a secret that is written in a playbook", () => {
  async function stopped(header, play, first = []) {
    const tasks = [...first, note("one"), needsOpen, note("{{ used }}", { name: "use" })];
    const at = fakeWorkspace().write({
      ...header,
      plays: [{ hosts: "all", on_failure: "keep", ...play, tasks }],
    });
    at.writeBeside("more.yaml", { ansible_become_password: "{{ root_pw }}", root_pw: "sesame" });
    const { code, stdout } = await at.apply();
    expect([code, stdout + at.stored()]).toEqual([1, expect.not.stringContaining("sesame")]);
    at.open();
    return at;
  }
  const asDefault = { inputs: { used: { default: "sesame", secret: true } } };
  const used = "{{ ansible_become_password }}";
  const inVars = { vars: { used, ansible_become_password: "sesame" } };

  test.each([
    ["a default", asDefault, {}, []],
    ["vars", {}, inVars, []],
    ["vars_files", {}, { vars: { used }, vars_files: ["more.yaml"] }, []],
    ["include_vars", {}, { vars: { used } }, [{ include_vars: "more.yaml" }]],
    ["set_fact", {}, { vars: { used } }, [{ set_fact: { ansible_become_password: "sesame" } }]],
  ])("in %s is not stored, and a resume has it", async (_, header, play, first) => {
    const at = await stopped(header, play, first);
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["one", "sesame"]]);
    expect(at.stored()).not.toContain("sesame");
  });

  test.each([
    ["used", asDefault, {}, 2, "is missing"],
    ["ansible_become_password", {}, inVars, 1, "no longer where the playbook had it"],
  ])("has to be given as %s once the file is gone", async (name, header, play, code, cause) => {
    const at = await stopped(header, play);
    rmSync(at.file);
    const refused = await at.resume();
    expect([refused.code, refused.stdout + refused.stderr]).toEqual([code, expect.stringContaining(cause)]);
    expect([(await at.resume({ extraVars: [`${name}=sesame`] })).code, at.log()]).toEqual([
      0,
      ["one", "sesame"],
    ]);
  });
});

describe("a Kubernetes Secret", () => {
  const head = "apiVersion: v1\nkind: Secret\nmetadata: { name: db }\n";
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "db" },
    stringData: { dsn: "sesame" },
  };
  const map = "kind: ConfigMap\ndata:\n  dsn: open\n";

  /** The run's copies, with each file as text. They are made as it starts, so it needs no cluster. */
  async function copiesOf(task, files = {}, vars = {}) {
    const at = fakeWorkspace().write([fails, task], { vars });
    for (const [name, text] of Object.entries(files)) at.writeBeside(name, text);
    const { code, stderr } = await at.apply();
    expect([code, stderr]).toEqual([1, ""]);
    return at.stored().replace(/[\w+/]{24,}=*/g, (word) => `${word} ${Buffer.from(word, "base64")}`);
  }

  test.each([
    ["a definition", { k8s: { definition: secret } }, {}],
    ["a list of them", { k8s: { definition: [{ kind: "Namespace" }, secret] } }, {}],
    ["a patch", { k8s: { kind: "secret", name: "db", definition: { data: { dsn: "sesame" } } } }, {}],
    [
      "a JSON patch",
      {
        k8s_json_patch: {
          kind: "Secret",
          name: "db",
          patch: [{ op: "add", path: "/data/dsn", value: "sesame" }],
        },
      },
      {},
    ],
    ["a definition as text", { k8s: { definition: `${head}stringData:\n  dsn: sesame\n` } }, {}],
    ["a tag", { k8s: { definition: { ...secret, stringData: { dsn: "{{ 'sesame' | b64encode }}" } } } }, {}],
    ["a variable", { k8s: { definition: "{{ object }}" } }, { object: secret }],
    [
      "a variable that its value reads",
      { k8s: { definition: { ...secret, stringData: { dsn: "{{ dsn }}" } } } },
      { dsn: "sesame" },
    ],
  ])("in %s is not copied", async (_, task, vars) => {
    const copies = await copiesOf(task, {}, vars);
    expect(copies).toContain("‹withheld›");
    expect(copies).not.toContain("sesame");
  });

  describe.each(["src", "template"])("in the file of %s", (option) => {
    const copiesWith = (text) => copiesOf({ k8s: { [option]: "db.yaml" } }, { "db.yaml": text });

    test.each([
      `${map}---\n${head}stringData:\n  dsn: sesame\n`,
      `${head}data: { dsn: sesame }\n`,
      `${head}data:\n  user: "{{ user }}"\n  dsn: |\n    sesame\n`,
      `${head}data:\n\n  dsn: sesame\n`,
      `${head}data:\n# the database\n  dsn: sesame\n`,
      `${head}data:\n{% if true %}\n  dsn: sesame\n{% endif %}\n`,
      `${head}data:\n  dsn: "{{ 'sesame' | b64encode }}"\n`,
      `${head}stringData:\n  dsn: "{{ user }}:sesame"\n`,
      `${head}stringData:\n  conf: |\n    {{ user }}\n    sesame\n`,
      `${head}data:\n  dsn: sesame\n`.replaceAll("\n", "\r\n"),
      "kind: List\nitems:\n- data:\n    dsn: sesame\n  kind: Secret\n",
      "{ kind: Secret, data: { dsn: sesame } }\n",
      JSON.stringify(secret),
      JSON.stringify(secret, null, 2),
    ])("%j is not copied", async (text) => {
      expect(await copiesWith(text)).not.toContain("sesame");
    });

    test.each([
      map,
      `${head}data:\n  dsn: "{{ dsn | b64encode }}"\n  more: |\n    {{ more }}\n\ntype: Opaque\n`,
    ])("%j is copied, as it has no such value", async (text) =>
      expect(await copiesWith(text)).toContain(text),
    );
  });
});
