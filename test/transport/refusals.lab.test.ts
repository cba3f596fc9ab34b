import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checkout, type Lab, type LabHost, quote, startLab } from "../lab/lab.ts";
import { type ExecOptions, execOn } from "./site.ts";

const PASSWORD = "open sesame";

/** For each user, what turns it away. `$user` is its name. */
const accounts = {
  closed: "printf 'The system is going down.\\nBack at 14:00.\\n' >/etc/closed",
  barred: "echo '-:barred:ALL' >/etc/security/access.conf",
  expired: "chage -E 1 $user",
  aged: "chage -d 0 $user",
  limited: "echo 'limited hard maxlogins 0' >/etc/security/limits.conf",
  nologin: "usermod -s /usr/sbin/nologin $user",
  mute: "usermod -s /bin/false $user",
  forced: `force 'printf "Log in as core.\\033[2J\\nNot as you.\\n"; exit 255'`,
  echoing: "force 'head -n 1'",
  sftp: "force internal-sftp",
  keyed: `sed -i 's/^/command="echo Only backups >\\&2" /' /home/$user/.ssh/authorized_keys`,
  stale: "chage -d 0 $user; allow ALL",
  noexec: "allow 'NOPASSWD:NOEXEC: ALL'",
  narrow: "allow /usr/bin/true",
};

let lab: Lab;
let host: LabHost;

beforeAll(async () => {
  lab = await startLab({ hosts: ["a", { name: "ncn-m001", node: true }, "ncn-w001", "ncn-w002"] });
  host = lab.host("a");
  const setUps = Object.entries(accounts).map(
    ([user, setUp]) => `user=${user}; useradd -m -s /bin/bash $user; cp -r /root/.ssh /home/$user/
      chown -R $user /home/$user; echo "$user:${PASSWORD}" | chpasswd -c SHA256; ${setUp}`,
  );
  await host.sh(`
    force() { printf 'Match User %s\\nForceCommand %s\\n' $user "$1" >>/etc/ssh/sshd_config; }
    allow() { echo "$user ALL=(ALL) $1" >/etc/sudoers.d/$user; }
    ${setUps.join("\n")}
    sed -i -e '1i account [success=1 default=ignore] pam_succeed_if.so quiet user != closed' \\
      -e '1i account requisite pam_nologin.so file=/etc/closed' \\
      -e '1i account requisite pam_access.so' -e /pam_motd/d /etc/pam.d/sshd
    echo 'For staff only.' >/etc/issue.net
    /usr/sbin/sshd -p 2200 -o PidFile=none -o UsePAM=yes
    /usr/sbin/sshd -p 2201 -o PidFile=none -o UsePAM=yes -o Banner=/etc/issue.net
    /usr/sbin/sshd -p 2202 -o PidFile=none -o UsePAM=yes -o KbdInteractiveAuthentication=yes -o PubkeyAuthentication=no`);
});
afterAll(() => lab?.stop());

describe.each(["ssh2", "ssh"])("through %s", (transport) => {
  /** Logs in to the one host as each of these users. */
  const as = (users: string[], port: number, { config = "", ...how }: ExecOptions = {}) => {
    const logins = users.map((user) => `Host ${user}\nUser ${user}\n`).join("");
    return execOn(lab, users, {
      transport,
      ...how,
      config: `${config}\nHostName a\nPort ${port}\n${logins}`,
    });
  };

  test.each([false, true])("a refused login gives the host's reason, with become: %s", async (become) => {
    const reasons = {
      closed: /^the server ended the login: The system is going down. Back at 14:00.; .*\/run\/nologin/,
      expired: /^the server ended the login: Your account has expired.*chage/,
      aged: /^the host gave no shell: .*Your password has expired.*; change the user's password/,
      limited: /^the host gave no shell: .*too many logins.*maxlogins/,
      nologin: /^the host gave no shell: This account is currently not available.*login shell is nologin/,
      mute: /^the host gave no shell; check the user's login shell/,
      forced: /^the host gave no shell: Log in as core.* Not as you.; .*ForceCommand/,
      echoing: /^the host gave no shell.*ForceCommand/,
      sftp: /^the host gave no shell: This service allows sftp connections only/,
      keyed: /^the host gave no shell: Only backups; .*command= in authorized_keys/,
    };
    const answers = await as(Object.keys(reasons), 2200, { become });
    for (const [user, reason] of Object.entries(reasons)) expect.soft(answers[user], user).toMatch(reason);
  });

  test("the reason survives a banner, a jump host and a proxy", async () => {
    const reason = /ended the login: .*The system is going down. Back at 14:00./;
    expect((await as(["closed"], 2201)).closed).toMatch(reason);
    const jump = "Host hop\nHostName ncn-w001\nPort 22\nHost closed\nProxyJump hop\nHost *";
    expect((await as(["closed"], 2200, { config: jump })).closed).toMatch(reason);
    expect((await as(["closed"], 2200, { config: "ProxyCommand socat - TCP:%h:%p" })).closed).toMatch(reason);
  });

  test("a refusal with no reason points to sshd's log", async () => {
    expect((await as(["barred"], 2200)).barred).toMatch(
      transport === "ssh2" ? /^the server ended the login; see sshd's log/ : /its log, .* PAM refused/,
    );
  });

  test("a host's escape codes do not reach the terminal", async () => {
    await lab.operator.write("/root/.ssh/config", "Port 2200");
    const args = ["exec", "-i", "a,", "-u", "forced", "--transport", transport, "all", "true"];
    const { code, stdout } = await lab.runbook(args);
    expect([code, stdout]).toEqual([1, expect.stringContaining("Log in as core.")]);
    expect(stdout).not.toContain("\x1b");
  });

  test("a password that must be changed at login is not called wrong", async () => {
    const { aged } = await as(["aged"], 2202, { vars: { ansible_password: PASSWORD } });
    expect(aged).toMatch(/the server asks ".*Current password:": run on a terminal/);
  });

  test("sudo's refusals have their own causes, and no password changes", async () => {
    const before = await host.read("/etc/shadow");
    const how = { become: true, vars: { ansible_become_password: PASSWORD } };
    expect(await as(["stale", "noexec", "narrow"], 22, how)).toEqual({
      stale: expect.stringContaining("password has expired: change it with passwd"),
      noexec: expect.stringContaining("start no other program (noexec)"),
      narrow: expect.stringContaining("sudoers does not let this user run /bin/sh"),
    });
    expect(await host.read("/etc/shadow")).toBe(before);
    await lab.operator.write("/root/.ssh/config", "");
    const args = ["exec", "-i", "a,", "-bu", "noexec", "--transport", transport, "all", "true"];
    expect((await lab.runbook(args)).stdout).toMatch(/^1 failed$/m);
  });

  test("a rebuilt host is refused where ssh goes on, and the error's steps let it in again", async () => {
    const rebuilt = lab.host("ncn-w002");
    const config = "StrictHostKeyChecking no\nCheckHostIP yes\nHashKnownHosts yes";
    const answer = async () => (await execOn(lab, [rebuilt.name], { transport, config }))[rebuilt.name];
    const follow = (advice: string) => lab.operator.sh(/run: (.*) and then/.exec(advice)[1]);
    expect(await answer()).toBe("root");
    await rebuilt.sh(
      "rm /etc/ssh/ssh_host_*; ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key",
    );
    await rebuilt.reboot();
    expect(await lab.operator.sh(`ssh ${rebuilt.name} id -un`)).toBe("root");

    const refusal = await answer();
    expect(refusal).toMatch(/^the host key has changed; .*-R ncn-w002 and then .*runbook hosts --ping/);
    await follow(refusal);
    if (transport === "ssh") {
      const second = await answer();
      expect(second).toContain(`-R ${rebuilt.address} `);
      await follow(second);
    } else {
      await lab.operator.sh(`ssh-keygen -R ${rebuilt.address}`);
    }
    const ping = await lab.runbook(["hosts", "--ping", "-i", `${rebuilt.name},`, "--transport", transport]);
    expect(ping.code).toBe(0);
    const strict = await execOn(lab, [rebuilt.name], { transport, config: "StrictHostKeyChecking yes" });
    expect(strict).toEqual({ [rebuilt.name]: "root" });
  });
});

test("sudo names an account that expired after the login", async () => {
  await host.sh("useradd -m -s /bin/bash lapsed; echo 'lapsed ALL=(ALL) ALL' >/etc/sudoers.d/lapsed");
  await host.sh(`echo 'lapsed:${PASSWORD}' | chpasswd -c SHA256; cp -r /root/.ssh ~lapsed/; chown -R lapsed ~lapsed
    echo 'lapsed ALL=(ALL) NOPASSWD: /usr/bin/chage' >>/etc/sudoers.d/lapsed
    echo 'sudo chage -E 1 lapsed' >~lapsed/.bashrc`);
  const how = { config: "User lapsed", become: true, vars: { ansible_become_password: PASSWORD } };
  expect((await execOn(lab, ["a"], how)).a).toMatch("account has expired or is locked");
});

// Rundeck itself is not here: `step` does what its manual says of a script step over SSH.
describe("the Rundeck recipe of the docs, on an sshd with no AcceptEnv", () => {
  const step = async (...args: string[]) => {
    const page = readFileSync(join(checkout, "docs/automation.md"), "utf8");
    const script = /## From Rundeck.*?```sh\n(.*?)```/s.exec(page)[1];
    await lab.host("ncn-m001").write("/tmp/step.sh", script, 0o755);
    const command = quote(["/tmp/step.sh", ...args].map(quote).join(" "));
    const ssh = "ssh -F /dev/null -o SendEnv=RD_OPTION_HOSTS ncn-m001";
    return lab.operator.run(`${ssh} ${command}`, { env: { RD_OPTION_HOSTS: args.join(" ") } });
  };

  test("runs on the hosts of the option alone", async () => {
    const { code, stdout, stderr } = await step("ncn-w001");
    expect(code, stdout + stderr).toBe(0);
    expect(stdout).toContain("ncn-w001");
    expect(stdout).not.toMatch(/ncn-m001|ncn-w002|ncn-w\[/);
  });

  test.each([[[]], [[""]], [[" "]]])("refuses the arguments %j", async (args) => {
    expect(await step(...args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--limit is empty"),
    });
  });
});
