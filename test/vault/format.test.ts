import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { AnsibleConfig } from "../../src/base/ansible-config.ts";
import { encrypt } from "../../src/base/vault/format.ts";
import { identitiesOfFlags } from "../../src/base/vault/identities.ts";
import { Keyring, Locked } from "../../src/base/vault/keyring.ts";
import { fixture, give, pathOf } from "./fixtures.ts";

const open = (keyring, text) => keyring.open(text, "it").plain.toString("latin1");
const line = fixture("line.vault");

function written(name, text, mode = 0o600) {
  const folder = mkdtempSync(join(tmpdir(), "runbook-vault-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), text);
  chmodSync(join(folder, name), mode);
  return join(folder, name);
}
const withId = (id) => new Keyring(identitiesOfFlags({ vaultId: [id] }));

test.each([
  ["line.vault", "token=swordfish-1\n"],
  ["binary.vault", "\0\xff\x01 sixteen byte"],
  ["empty.vault", ""],
  ["production.vault", "swordfish-4\n"],
])("%s is decrypted by whichever password fits", (name, plain) => {
  expect(open(give("production", "password"), fixture(name))).toBe(plain);
});

test("with the same salt, it encrypts as Ansible's vault filter does", () => {
  expect(encrypt(Buffer.from("abc"), Buffer.from("pw"), "filter_default", Buffer.from("s"))).toBe(
    "$ANSIBLE_VAULT;1.2;AES256;filter_default\n" +
      "37330a39373765303239336532613065326665613830393837616238653666396639396634636532\n" +
      "6431613765313730376537386630303839383264623339626163380a333565643136656137326231\n" +
      "6366663063326136643138336138373135343135\n",
  );
});

test("CRLF, a byte order mark and a missing last newline change nothing", () => {
  const saved = `\ufeff${line.trimEnd().replaceAll("\n", "\r\n")}`;
  expect(open(withId(written("password", "\ufeffopen sesame\r\n")), saved)).toBe("token=swordfish-1\n");
});

test("a missing password is told from a wrong one, and both from damage", () => {
  expect(() => open(give(), fixture("production.vault"))).toThrow(
    'id "production", and there is no password',
  );
  expect(() => open(give("production"), line)).toThrow("no password that was given opens it");
  expect(() => open(give("absent"), line)).toThrow(/cannot read .*absent/);
  for (const damaged of [line.slice(0, -21), `${line}<<<<<<< HEAD\n`, line.replace("1.1", "1.0")]) {
    expect(() => open(give("password"), damaged)).toThrow("cannot be read as Ansible Vault's");
    expect(() => open(give("password"), damaged)).not.toThrow(Locked);
  }
});

test("a script prints the password, and a client is told the label", () => {
  const script = written("print.sh", '#!/bin/sh\n[ $# = 0 ] && echo "open sesame"\n', 0o700);
  const client = written(
    "print-client.sh",
    '#!/bin/sh\n[ "$*" = "--vault-id dev" ] && echo "open sesame"\n',
    0o700,
  );
  for (const id of [`dev@${script}`, `dev@${client}`]) expect(open(withId(id), line)).toContain("swordfish");
  expect(() => open(withId(`other@${client}`), line)).toThrow("ended with status 1");
});

test("a password file that is executable by mistake is not handed to a shell", async () => {
  await expect(withId(written("password", "open sesame\n", 0o755)).load()).rejects.toThrow("has no #! line");
});

test("vault_id_match tries only the password of the ciphertext's label", () => {
  const keyringOf = (label) => {
    const keyring = withId(`${label}@${pathOf("production")}`);
    keyring.configure(new AnsibleConfig(undefined, { ANSIBLE_VAULT_ID_MATCH: "true" }));
    return keyring;
  };
  expect(open(keyringOf("production"), fixture("production.vault"))).toBe("swordfish-4\n");
  expect(() => open(keyringOf("staging"), fixture("production.vault"))).toThrow(Locked);
});
