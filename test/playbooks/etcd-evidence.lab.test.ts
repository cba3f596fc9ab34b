import { afterAll, beforeAll, expect, test } from "vitest";
import { type Lab, type LabHost, until } from "../lab/lab.ts";
import { EtcdSite, etcdUnit } from "../lab/site/etcd.ts";

let etcd: EtcdSite;
let lab: Lab;
/** The one that breaks. */
let third: LabHost;
let unit: string;
let before: string;

const members = async () => (await etcd.ctl("member list")).stdout;

beforeAll(async () => {
  etcd = await EtcdSite.start();
  ({ lab } = etcd.site);
  third = lab.host("ncn-m003");
  [unit, before] = [await third.read(etcdUnit), await members()];
});
afterAll(() => lab?.stop());

async function runbook(exitCode: number, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await lab.runbook([...args, "-i", etcd.site.inventory]);
  expect(code, stdout + stderr).toBe(exitCode);
  return (stdout + stderr).replace(/\s+/g, " ");
}

const rejoin = (exitCode: number, ...flags: string[]) =>
  runbook(exitCode, "apply", "etcd-rejoin", "--yes", ...flags);
const ON_THIRD = ["-l", "ncn-m003"];

const restartWith = (text: string, meanwhile = ":") =>
  third.sh(
    `cat >${etcdUnit}; systemctl stop etcd; ${meanwhile}
    systemctl daemon-reload; systemctl reset-failed; systemctl start --no-block etcd`,
    { input: text },
  );

test("a member whose volume was not mounted is kept, and is started once it is mounted", async () => {
  const mount = "/etc/systemd/system/var-lib-etcd.mount";
  await third.write(mount, "[Mount]\nWhat=/dev/vault\nWhere=/var/lib/etcd\nOptions=noauto\n");
  await restartWith(unit, "mv /var/lib/etcd/member /root/vault");
  await etcd.crashed(third);
  expect(await rejoin(1, ...ON_THIRD)).toContain("has the unit var-lib-etcd.mount, and is not mounted");

  await third.sh(`rm ${mount}; systemctl daemon-reload
    mkdir -p /var/lib/etcd/member; mount --bind /root/vault /var/lib/etcd/member`);
  expect(await rejoin(0, ...ON_THIRD)).not.toContain("member remove");
  expect(await members()).toBe(before);
  await restartWith(
    unit,
    "umount /var/lib/etcd/member; rm -r /var/lib/etcd/member; mv /root/vault /var/lib/etcd/member",
  );
  await etcd.serving();
});

test("damage in the log is no evidence once a sound copy is mounted over the data", async () => {
  await third.sh("systemctl stop etcd; cp -a /var/lib/etcd/member /root/sound");
  await etcd.damage(third);
  await third.sh("mount --bind /root/sound /var/lib/etcd/member");
  const shown = await rejoin(0, ...ON_THIRD);
  expect(shown).toMatch(/its data is damaged.*systemctl restart/);
  expect(shown).not.toContain("member remove");
  expect(await members()).toBe(before);
  await restartWith(
    unit,
    "umount /var/lib/etcd/member; rm -r /var/lib/etcd/member; mv /root/sound /var/lib/etcd/member",
  );
  await etcd.serving();
});

test("a mistyped data folder is named, however far away the data is, and diagnose gives it", async () => {
  await restartWith(unit.replace("/var/lib/etcd", "/date/etcd"), "mkdir /data; mv /var/lib/etcd /data");
  await etcd.crashed(third);
  const cause = "/data/etcd has a member's data; --data-dir=/date/etcd may be wrong";
  expect(await rejoin(1, ...ON_THIRD)).toContain(cause);
  const [, failedChecks] =
    /could not be checked(.*)No playbook is confirmed/.exec(await runbook(1, "diagnose")) ?? [];
  expect(failedChecks).toContain(cause);
  expect(await members()).toBe(before);
  await restartWith(unit, "rm -r /date; mv /data/etcd /var/lib");
  await etcd.serving();
});

test("a log that was moved to a folder of another name is found", async () => {
  await restartWith(unit, "mv /var/lib/etcd/member/wal /var/lib/journal-of-etcd");
  await etcd.crashed(third);
  expect(await rejoin(1, ...ON_THIRD)).toMatch(/journal-of-etcd has a member's data.*--wal-dir/);
  expect(await members()).toBe(before);
  await restartWith(unit, "mv /var/lib/journal-of-etcd /var/lib/etcd/member/wal");
  await etcd.serving();
});

test("a unit that was copied from another member is named on the host that has it", async () => {
  await restartWith(await lab.host("ncn-m002").read(etcdUnit));
  await until(async () => !(await members()).includes("ncn-m003"), "the other's name");
  expect(await rejoin(1)).toMatch(/has the data of ncn-m003 .* but the settings of ncn-m002/);
  await restartWith(unit);
  await until(async () => (await members()) === before, "its own name");
  await etcd.serving();
});

test("a closed peer address, a stopped process and a masked unit are named", async () => {
  await restartWith(unit.replace(/(listen-peer-urls=\S+):2380/, "$1:2390"));
  await etcd.serving();
  expect(await rejoin(1, ...ON_THIRD)).toMatch(/no connections at its peer address, \S+:2380.*:2390/);
  await third.sh("systemctl kill --signal=STOP etcd");
  expect(await rejoin(1, ...ON_THIRD)).toMatch(/Its process is stopped.*kill -CONT \d+/);
  await third.sh(
    `systemctl kill --signal=CONT etcd; systemctl stop etcd; rm ${etcdUnit}; systemctl mask etcd`,
  );
  expect(await rejoin(1)).toMatch(/Its unit is masked.*See why ncn-m003 could not be asked/);
  await third.sh("systemctl unmask etcd");
  await restartWith(unit);
  await etcd.serving();
});

test("a member that serves a cluster of its own is no all-clear", async () => {
  await restartWith(
    unit.replace(/(--initial-cluster=)\S*(ncn-m003=[^,\s]+)/, "$1$2"),
    "rm -r /var/lib/etcd/member",
  );
  await etcd.serving([third]);
  expect(await rejoin(1)).toMatch(/etcd is split in two.* answers at ncn-m003/);
  expect(await runbook(1, "apply", "etcd-nospace", "--yes", "-l", "ncn-m001")).toContain(
    "etcd is split in two",
  );
});

test("a member with a JSON configuration and an emptied log is replaced once, and only if it can be told to join", async () => {
  const flags = Object.fromEntries(
    [...unit.matchAll(/--([a-z-]+)=(\S+)/g)].map(([, flag, value]) => [flag, value]),
  );
  const tls = (prefix: string) =>
    Object.fromEntries(
      ["cert-file", "key-file", "trusted-ca-file"].map((file) => [file, flags[prefix + file]]),
    );
  const config = JSON.stringify({
    ...Object.fromEntries(
      Object.entries(flags).filter(([flag]) => /^(name|data-dir|initial-cluster.*|.*-urls)$/.test(flag)),
    ),
    "client-transport-security": tls(""),
    "peer-transport-security": tls("peer-"),
  });
  await third.write("/etc/etcd.json", config.replace('"new"', '"\\u006eew"'));
  await restartWith(
    unit.replace(/ExecStart=(\S+).*?\nRestart/s, "ExecStart=$1 --config-file /etc/etcd.json\nRestart"),
    "truncate -s 0 /var/lib/etcd/member/wal/*.wal",
  );
  await etcd.crashed(third);
  expect(await rejoin(1, ...ON_THIRD)).toMatch(/its data is damaged.* in a form that cannot be edited/);
  expect(await members()).toBe(before);

  await third.write("/etc/etcd.json", config);
  expect(await rejoin(0, ...ON_THIRD)).toContain("member remove");
  expect(await third.read("/etc/etcd.json")).toContain('"initial-cluster-state":"existing"');
  await etcd.serving();
});

test("a learner is no fault", async () => {
  const id = /^(\w+), started, ncn-m003/m.exec(await members())?.[1];
  const reconfigure = (words: string) => until(async () => (await etcd.ctl(words)).code === 0, words);
  await reconfigure(`member remove ${id}`);
  await reconfigure(`member add ncn-m003 --learner --peer-urls https://${third.address}:2380`);
  await restartWith(unit.replace("state=new", "state=existing"), "rm -r /var/lib/etcd/member");
  await until(async () => /started, ncn-m003/.test(await members()), "the learner");
  await until(async () => (await etcd.ctl("endpoint status", third)).code === 0, "its answer");
  expect(await rejoin(0)).toMatch(/is a learner.*nothing to fix/i);
});

test("the only member with data is neither replaced nor started, when the others have begun anew", async () => {
  const others = etcd.site.masters.slice(0, 2);
  for (const master of etcd.site.masters) await master.sh("systemctl kill -s KILL etcd; systemctl stop etcd");
  for (const master of others) await master.sh("rm -r /var/lib/etcd/member; systemctl start --no-block etcd");
  await etcd.serving(others);
  const sums = () => third.sh("cksum /var/lib/etcd/member/snap/db; ls /var/lib/etcd");
  const kept = await sums();
  expect(await rejoin(1, ...ON_THIRD)).toContain("may hold data that the cluster lacks");
  expect(await sums()).toBe(kept);
  await restartWith(unit, "rm -r /var/lib/etcd/member");
  await etcd.serving();
});

test("a database over its quota is shrunk, although its alarm was disarmed by hand", async () => {
  await etcd.fill();
  await etcd.ctl("alarm disarm");
  // The last put may have been refused just short of the quota.
  for (const master of etcd.site.masters) {
    await master.sh(`sed -i 's/quota-backend-bytes=[0-9]*/quota-backend-bytes=3000000/' ${etcdUnit}
      systemctl daemon-reload; systemctl kill -s KILL etcd`);
    // A restart that overtakes the death waits out RestartSec.
    await etcd.crashed(master);
    await master.sh("systemctl restart --no-block etcd");
  }
  await etcd.serving();
  expect(await runbook(0, "apply", "etcd-nospace", "--yes")).toMatch(
    /No alarm is raised.*compact --physical/,
  );
  expect((await etcd.ctl("put /greeting hello")).code).toBe(0);
});

test("a certificate that etcd's authentication refuses is named, and is no lost quorum", async () => {
  for (const words of ["user add root:lab", "role add root", "user grant-role root root", "auth enable"])
    await etcd.ctl(words);
  const shown = await rejoin(1);
  expect(shown).toMatch(/authentication refuses .*permission denied.*-e pki=/);
  expect(shown).not.toMatch(/quorum|cannot reach/);
});
