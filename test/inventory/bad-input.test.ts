import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../src/base/errors/problem.ts";
import { loadInventory } from "../../src/inventory/load.ts";
import { matchHosts } from "../../src/inventory/pattern.ts";
import { folderOf, load, refusalOf } from "./site.ts";

test.each([
  ["[web\na\n", 1, "not a section's heading"],
  ["[my web]\na\n", 1, "not a section's heading"],
  ["[web:var]\n", 1, 'did you mean "vars"'],
  ["[web]\na\n[wbe:vars]\nx=1\n", 3, 'did you mean "web"'],
  ["[top:children]\nnone\n", 2, 'no group "none"'],
  ["[a:children]\nb\n[b:children]\na\n", 4, "would contain itself"],
  ["a\nb c\n", 2, "one host a line"],
  ["a x='1\n", 1, "never closed"],
  ["a:99999\n", 1, "not a port"],
  ["a\nn[3:1]\n", 2, "runs backwards"],
  ["a[1:60000]\nb[1:60000]\n", 2, "limit of 100000 hosts"],
  ["web:\n  host:\n    a:\n", 2, 'did you mean "hosts"'],
  ["web:\n  hosts:\n    a: 10.0.0.1\n", 3, "must be a mapping"],
  ["web:\n  hosts:\n    a:\n    a:\n", 4, "given twice"],
  ["web:\n  hosts:\n    - a:\n", 3, "expected a name"],
  ['{"Hardware": {\n"x1": {"Xname": "x1", ', 2, "not valid YAML"],
  ['[{"Xname": "x1", "ExtraProperties":\n{"Role": "Compute "}}]', 2, "not a Role"],
  ["plugin: aws_ec2\n", 1, "ansible-inventory --list"],
  ["- hosts: all\n  tasks: []\n", undefined, "not an inventory"],
  ["$ANSIBLE_VAULT;1.1;AES256\n3031\n", undefined, "cut short"],
  ["# nothing yet\n", undefined, "names no host"],
])("%j is refused with its line and cause", async (text, line, words) => {
  const { message, hint, place } = await refusalOf(() => load(text));
  expect(`${message} ${hint}`).toContain(words);
  expect(place?.line).toBe(line);
});

test("TOML is refused by that name", async () => {
  const folder = folderOf({ "hosts.toml": "[web.hosts]\nnode1 = {}\n" });
  expect((await refusalOf(() => loadInventory([folder]))).message).toContain("TOML");
});

test.each([
  "-oProxyCommand=x\n",
  "-v\n",
  "root@-v\n",
  "-l@a\n",
  "a;b\n",
  "'a b'\n",
  "a$(id)\n",
  '{"g": ["-v"]}',
  '[{"Xname": "-v", "ExtraProperties": {"Role": "Compute"}}]',
  "a ansible_host=-v\n",
  "a ansible_user=-v\n",
])("%j cannot become an option or code for ssh", async (text) => {
  expect((await refusalOf(() => load(text))).message).toMatch(/not a host name|starts with a dash/);
});

test.each([
  "a ansible_password=my hunter2\n",
  "a ansible_password='hunter2\n",
  "[g]\nansible_password=hunter2\n",
  "[g]\nansible_password=[hunter2\n",
  "[all:vars]\nansible_password hunter2\n",
  "g:\n  vars:\n    ansible_password: !hunter2\n",
  "g:\n  vars:\n    ansible_password: *hunter2\n",
  "g:\n  vars:\n    ansible_password: |hunter2\n",
  "g:\n  vars:\n    ansible_password: {{hunter2\n",
  "g:\n  vars:\n\tansible_password: hunter2\n",
  "g:\n  ansible_password: hunter2\n",
  '{"g": {"hosts": ["-a"], "vars": {"ansible_password": "hunter2"}}}',
])("the error for %j shows no password", async (text) => {
  const problem = await refusalOf(() => load(text));
  expect(problem.place.line).toBeGreaterThan(0);
  expect(JSON.stringify(problem)).not.toContain("hunter2");
});

test("a path that is not there is never taken for a host", async () => {
  expect((await refusalOf(() => loadInventory(["ncn-m001"]))).hint).toContain("-i ncn-m001,");
  expect((await refusalOf(() => loadInventory(["sites/a,b"]))).message).toContain("no inventory file");
});

const pieces = [
  ..."[]:,-!&*?~@=#'\"\\{}() \n\n",
  "a",
  "1",
  "01",
  "all",
  "hosts",
  "vars",
  "children",
  ": ",
  "é",
];
const noise = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(""));

test("any text, as a file or a pattern, is read or refused", async () => {
  const site = await load("[a]\na1\n");
  const expectRefusal = (error) => expect(error).toBeInstanceOf(Refusal);
  const property = fc.asyncProperty(noise, async (text) => {
    await load(text).catch(expectRefusal);
    await load(`[all:vars]\nx=${text}`).catch(expectRefusal);
    await (async () => matchHosts(site, text))().catch(expectRefusal);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});
