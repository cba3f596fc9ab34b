import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { withoutSecrets, withSecrets } from "../../src/runs/secrets/playbook-files.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { needsOpen, note } from "./tasks.ts";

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
