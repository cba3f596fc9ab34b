import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { keys, type Lab, startLab, until } from "../lab/lab.ts";
import { fixture } from "./fixtures.ts";

const cwd = "/root/site";
const playbook = (tasks, play = {}) => stringify([{ hosts: "all", gather_facts: false, ...play, tasks }]);
const put = (name, content) => ({ copy: { content, dest: `/tmp/out/${name}` } });

const PROJECT = {
  "ansible.cfg": `[defaults]
inventory = hosts
remote_user = root
host_key_checking = false
forks = 2
timeout = 20
vault_identity_list = production@production
vault_password_file = password
[privilege_escalation]
become = true
become_user = daemon
[ssh_connection]
pipelining = true
ssh_args = -o ControlMaster=no -o UserKnownHostsFile=/dev/null
[tags]
skip = never_here
`,
  hosts: "web1\n",
  password: fixture("password"),
  production: fixture("production"),
  "group_vars/all/vault.yml": fixture("variables.vault"),
  "host_vars/web1.yml": fixture("inline.yaml"),
  "files/binary": fixture("binary.vault"),
  "templates/t.j2": fixture("template.vault"),
  "site.yaml": playbook([
    { shell: "id -un >/tmp/out/who" },
    { copy: { src: "binary", dest: "/tmp/out/binary" }, become: false },
    { copy: { src: "binary", dest: "/tmp/out/kept", decrypt: false }, become: false },
    { template: { src: "t.j2", dest: "/tmp/out/rendered" }, become: false },
    {
      ...put("values", "{{ word }} {{ where }} {{ pin + 1 }} {{ braces }} {{ other }} {{ one is string }}"),
      become: false,
    },
    { ...put("skipped", "x"), tags: "never_here" },
  ]),
};

let lab: Lab;
beforeAll(async () => {
  const files = Object.fromEntries(Object.entries(PROJECT).map(([name, text]) => [`${cwd}/${name}`, text]));
  const packages = [{ conda: ["ansible-core=2.20"] }, { conda: ["vault"] }];
  lab = await startLab({ hosts: ["web1"], operator: { packages, files } });
});
afterAll(() => lab?.stop());

const web = () => lab.host("web1");
const empty = () => web().sh("rm -rf /tmp/out; mkdir -m 777 /tmp/out");
const contents = () =>
  web().sh("cd /tmp/out; for name in *; do stat -c '%n %U' $name; od -An -c $name; done");
const stored = () => lab.operator.sh("cat $(find /root/.local/state/runbook -type f)");

async function expectDone(args, options = {}) {
  const { code, stdout, stderr } = await lab.runbook(args, { cwd, ...options });
  expect(code, stdout + stderr).toBe(0);
  expect(stdout + stderr + (await stored())).not.toMatch(/swordfish/);
  return stdout;
}

test("a project with an ansible.cfg and encrypted files ends as under Ansible, and rolls back from elsewhere", async () => {
  await empty();
  await lab.operator.sh("LC_ALL=C.UTF-8 ansible-playbook site.yaml </dev/null 2>&1 | cat", { cwd });
  const expected = await contents();
  expect(expected).toMatch(/^binary root.*^kept root.*^rendered root.*^values root.*^who daemon/ms);
  await empty();
  expect(await expectDone(["apply", "site.yaml", "-yDv"])).toContain(`${cwd}/ansible.cfg`);
  expect(await contents()).toBe(expected);
  await expectDone(["show"], { cwd: "/" });
  await expectDone(["rollback", "-y"], { cwd: "/" });
  expect(await web().sh("ls /tmp/out")).toMatch(/^who\s*$/);
});

test("-J asks at the terminal, and ansible-vault reads what the vault filter made", async () => {
  await empty();
  const tasks = [put("sealed", "{{ word | vault('production password', vault_id='production') }}")];
  await lab.operator.write("/root/sealed.yaml", playbook(tasks));
  const args = ["apply", "/root/sealed.yaml", "-i", "web1,", "-e", `@${cwd}/group_vars/all/vault.yml`, "-Jy"];
  const terminal = await lab.runbookInTerminal(args);
  await terminal.waitFor("Vault password");
  terminal.type(`open sesame${keys.enter}`);
  await terminal.exited;
  expect(terminal.text()).not.toMatch(/sesame|swordfish/);
  await lab.operator.write("/root/sealed", await web().read("/tmp/out/sealed"));
  const view = "LC_ALL=C.UTF-8 ansible-vault decrypt --output - /root/sealed </dev/null 2>&1 | cat";
  expect(await lab.operator.sh(view, { cwd })).toContain("swordfish-5");
});

test("hashi_vault reads both versions of a real Vault's store", async () => {
  const url = "http://127.0.0.1:8200";
  const env = { VAULT_ADDR: url, VAULT_TOKEN: "swordfish-root" };
  await lab.operator.sh(
    "setsid -f vault server -dev -dev-no-store-token -dev-root-token-id=swordfish-root >/dev/null 2>&1",
  );
  const isUp = async () =>
    (await lab.operator.run("vault kv put secret/two word=swordfish-two", { env })).code === 0;
  await until(isUp, "Vault", { timeout: 90_000 });
  await lab.operator.sh(
    `vault secrets enable -path=old -version=1 kv; vault kv put old/one word=swordfish-one
    echo 'path "old/*" { capabilities = ["read"] }' | vault policy write old -
    vault auth enable userpass; vault write auth/userpass/users/ann password=swordfish-ann policies=old
    vault auth enable approle; vault write auth/approle/role/r role_id=role policies=old
    vault write auth/approle/role/r/custom-secret-id secret_id=swordfish-id`,
    { env },
  );
  const read = (term, more = "") => `{{ lookup('community.hashi_vault.hashi_vault', ${term}${more}) }}`;
  const asAnn = ", auth_method='userpass', username='ann', password=lookup('env', 'ANN')";
  const words = [
    read("'secret=old/one:word token=' + lookup('env', 'VAULT_TOKEN')", `, url='${url}'`),
    read("'secret/data/two:word'"),
    read("'secret/data/two'").replace(") }}", ").word }}"),
    read("'old/one:word'", asAnn),
    read("'old/one as=values auth_method=approle role_id=role'", ", secret_id=lookup('env', 'ID')"),
  ];
  const failing = [read("'old/none'"), read("'old/one:none'"), read("'secret/data/two:word'", asAnn)];
  const tasks = [
    put("words", words.join(" ")),
    ...failing.map((text) => ({ ...put("no", text), ignore_errors: true })),
  ];
  await lab.operator.write("/root/hashi.yaml", playbook(tasks));
  await empty();
  const options = { cwd: "/root", env: { ...env, ANN: "swordfish-ann", ID: "swordfish-id" } };
  const output = await expectDone(["apply", "hashi.yaml", "-i", "web1,", "-yDv"], options);
  expect(await web().sh("cat /tmp/out/*")).toBe(
    "swordfish-one swordfish-two swordfish-two swordfish-one swordfish-one",
  );
  expect(output).toMatch(/no secret at old\/none.*no field "none".*403/s);
});
