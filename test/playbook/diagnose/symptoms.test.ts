import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadCandidates } from "../../../src/playbook/diagnose/candidates.ts";
import { rankBySymptoms } from "../../../src/playbook/diagnose/symptoms.ts";

const playbooks = loadCandidates(new Map()).candidates.map(({ playbook }) => playbook);
const first = (text) => rankBySymptoms(playbooks, text)[0]?.playbook ?? "none";
const pastes: Record<string, string[]> = parse(readFileSync(new URL("pastes.yaml", import.meta.url), "utf8"));
const symptoms = playbooks.flatMap(({ name, symptoms }) => symptoms.map((symptom) => [name, symptom]));

test.each(Object.entries(pastes).flatMap(([name, texts]) => texts.map((text) => [name, text])))(
  "%s comes first for %j",
  (name, text) => expect(first(text)).toBe(name),
);

test("every symptom finds its playbook, with other numbers, a prompt, and lines broken anywhere", () => {
  const paste = fc.tuple(
    fc.constantFrom(...symptoms),
    fc.integer({ min: 7, max: 80 }),
    fc.constantFrom("\n", "\r\n", "\n> ", " │\n│ "),
    fc.nat(255),
  );
  const finds = ([[name, symptom], width, lineBreak, number]) => {
    const line = `Mar  3 04:${number}:07 root@node${number}:~# ${symptom.replace(/\b\d+\b/g, number)}`;
    const wrapped = line.replace(new RegExp(`.{${width}}`, "g"), `$&${lineBreak}`);
    const match = rankBySymptoms(playbooks, wrapped).find(({ playbook }) => playbook === name);
    expect(match?.score).toBe(1);
  };
  fc.assert(fc.property(paste, finds), { seed: 7, numRuns: 500 });
});

test("one line is found in a long log", () => {
  const noise = "I0312 04:11:09.120331 1 controller.go:611] quota admission added evaluator for: leases\n";
  expect(first(`${noise.repeat(5000)}timeout or abort while handling\n${noise.repeat(5000)}`)).toBe(
    "apiserver-timeouts",
  );
});

test("symptoms need not be English", () => {
  const disk = [{ name: "disk", symptoms: ["На устройстве не осталось свободного места"] }];
  expect(rankBySymptoms(disk, "cp: на устройстве не осталось\nсвободного места")).toHaveLength(1);
});

const own = (symptoms: Record<string, string>) =>
  Object.entries(symptoms).map(([name, symptom]) => ({ name, symptoms: [symptom] }));
const names = (playbooks, text) => rankBySymptoms(playbooks, text).map(({ playbook }) => playbook);

test("nor have spaces between their words", () => {
  const disk = own({ disk: "设备上没有空间" });
  expect(names(disk, "cp: 写入时出错设备上没\n有空间了")).toEqual(["disk"]);
  expect(names(disk, "cp: 没有那个文件或目录")).toEqual([]);
});

test("broken lines and colours change no result", () => {
  const paste = fc.tuple(
    fc.constantFrom(
      ...Object.values(pastes).flatMap((texts) => texts.filter((text) => !/\\|\p{Cc}/u.test(text))),
    ),
    fc.integer({ min: 20, max: 80 }),
  );
  const same = ([text, width]) => {
    const wrapped = text.replace(new RegExp(`.{${width}}`, "g"), "\u001b[31m$&\u001b[0m\r\n");
    expect(first(wrapped)).toBe(first(text));
  };
  fc.assert(fc.property(paste, same), { seed: 7, numRuns: 300 });
});

test.each([
  ["names", "Unable to connect to the server: x509: certificate is valid for 10.16.0.1, not 192.0.2.7"],
  [
    "address",
    "The connection to the server api.example.net:6443 was refused - did you specify the right host or port?",
  ],
  ["disk", "etcdserver: save state and entries error: write /var/lib/etcd/1.wal: disk quota exceeded"],
  [
    "idle",
    "level=error msg=sync err=read tcp 192.0.2.1:40000->192.0.2.2:5432: read: connection reset by peer",
  ],
])("a site's own playbook %s is the only match beside the built-in ones", (name, text) => {
  const site = own({
    names: "x509: certificate is valid for 10.0.0.1, not 10.0.0.2",
    address: "The connection to the server was refused - did you specify the right host or port?",
    disk: "Disk quota exceeded",
    idle: "read: connection reset by peer",
  });
  expect(names([...playbooks, ...site], text)).toEqual([name]);
});

test("a few rare words rank above many common ones", () => {
  const site = own({ common: "failed to connect to the server", rare: "quorum lost" });
  expect(names(site, "failed to connect to the server: quorum lost")).toEqual(["rare", "common"]);
});

test("a part of a symptom matches only with a rare word in it", () => {
  const site = own({ ledger: "Unable to connect to the server: ledger is sealed" });
  expect(names(site, "Unable to connect to the server")).toEqual([]);
  expect(names(site, "ledger is sealed")).toEqual(["ledger"]);
});

test("the port tells one service's message from another's", () => {
  const site = own({
    postgres: "dial tcp 10.0.0.1:5432: i/o timeout",
    redis: "dial tcp 10.0.0.1:6379: i/o timeout",
  });
  const line = "shop[88]: cannot load the basket of customer 7: dial tcp 192.0.2.9:";
  expect(names(site, `${line}6379: i/o timeout`)).toEqual(["redis"]);
  expect(names(site, `${line}54\n32: i/o timeout`)).toEqual(["postgres"]);
  expect(names(site, `${line}443: i/o timeout`)).toEqual([]);
});

test("the parts of a symptom do not add up from far apart in a log", () => {
  const noise = "quota admission added evaluator for: leases\n".repeat(20);
  expect(first(`${noise}timeout or abort\nwhile handling\n${noise}`)).toBe("apiserver-timeouts");
  expect(first(`timeout or abort\n${noise}while handling`)).toBe("none");
});

test("one line is found after 4 MiB of look-alikes", () => {
  const noise = 'Get "https://registry.example/v2/": dial tcp 192.0.2.1:443: connect: connection refused\n';
  const log = `${noise.repeat(2 ** 22 / noise.length)}walpb: crc mismatch`;
  expect(names(playbooks, log)).toEqual(["etcd-rejoin"]);
});

test("a symptom or a text with no words matches nothing", () => {
  expect(names(own({ empty: "", digits: "10.0.0.1:6443" }), "no answer from 10.0.0.1:6443")).toEqual([]);
  expect(names(playbooks, "")).toEqual([]);
});
