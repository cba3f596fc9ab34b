import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { hang } from "../../lab/hung-mount.ts";
import { installKernelStandIn } from "../../lab/kernel/stand-in.ts";
import { type Lab, type LabHost, startLab } from "../../lab/lab.ts";

const NAMES = [
  "shared",
  "edited",
  "secret",
  "dry",
  "links",
  "suse",
  "directory",
  "mounts",
  "kernel",
  "partial",
  "again",
  "owners",
  "taken",
  "remount",
];
const OLD_HASH = "$6$oldsalt$OldOldOldOldOldOldOldOldOldOld";
const NEW_HASH = "$6$newsalt$NewNewNewNewNewNewNewNewNewNew";

let lab: Lab;

beforeAll(async () => {
  lab = await startLab({ hosts: NAMES, packages: { debian: ["cron", "kmod", "libnss-extrausers"] } });
});
afterAll(() => lab?.stop());

/** Runs `runbook` for one host, with a history of its own, and gives what it printed. */
async function runbook(host: LabHost, args: string[], exit: number): Promise<string> {
  const env = { RUNBOOK_STATE_DIR: `/root/runs-${host.name}` };
  const { code, stdout, stderr } = await lab.runbook([...args, "--yes"], { env });
  expect(code, stdout + stderr).toBe(exit);
  return stdout + stderr;
}

async function apply(host: LabHost, tasks: object[], exit = 0, ...flags: string[]): Promise<string> {
  const path = `/root/${host.name}.yaml`;
  await lab.operator.write(path, stringify([{ hosts: "all", tasks }]));
  return runbook(host, ["apply", path, "-i", `${host.name},`, ...flags], exit);
}

const rollback = (host: LabHost, exit = 0, ...flags: string[]) => runbook(host, ["rollback", ...flags], exit);

const LISTS = [
  { authorized_key: { user: "daemon", path: "/srv/ssh/keys", key: "ssh-rsa AAAAours ours" } },
  { authorized_key: { user: "daemon", path: "/srv/ssh/keys", key: "ssh-rsa AAAAold", state: "absent" } },
  { cron: { name: "ours", job: "ours" } },
  { cron: { name: "ours", job: "ours", user: "root", cron_file: "/srv/jobs" } },
  { mount: { path: "/mnt/ours", src: "/dev/ours", fstype: "ext4", state: "present" } },
];
const GIVEN_LISTS = `mkdir /srv/ssh; printf 'ssh-rsa AAAAold old\\n# last\\n' >/srv/ssh/keys; echo '# table' >/etc/fstab`;

test.concurrent("a rollback leaves a colleague's later user, member, key, job and mount", async () => {
  const host = lab.host("shared");
  await host.sh(GIVEN_LISTS);
  await apply(host, [{ user: { name: "ann", groups: "staff" } }, ...LISTS]);
  await host.sh(`useradd -G staff zoe; echo 'ssh-rsa AAAAtheirs theirs' >>/srv/ssh/keys
    { crontab -l; echo '@daily theirs'; } | crontab -; echo '@daily root theirs' >>/srv/jobs
    echo '/dev/theirs /mnt/theirs ext4 defaults 0 0' >>/etc/fstab`);
  await rollback(host, 0, "--dry-run");
  await rollback(host);
  expect(
    await host.sh(
      "getent group staff; getent passwd ann zoe | cut -d: -f1; crontab -l; cat /srv/jobs /srv/ssh/keys /etc/fstab",
    ),
  ).toBe(
    [
      ...["staff:*:50:zoe", "zoe", "@daily theirs", "@daily root theirs"],
      ...["ssh-rsa AAAAold old", "# last", "ssh-rsa AAAAtheirs theirs"],
      ...["# table", "/dev/theirs /mnt/theirs ext4 defaults 0 0"],
    ].join("\n"),
  );
});

test.concurrent("an entry that a colleague has edited is a conflict, and stays", async () => {
  const host = lab.host("edited");
  await host.sh(GIVEN_LISTS);
  await apply(host, [{ group: { name: "dev" } }, { user: { name: "daemon", password: OLD_HASH } }, ...LISTS]);
  await host.sh(`sed -i 's/ ours$/ edited/; s/ext4/xfs/' /srv/ssh/keys /srv/jobs /etc/fstab; gpasswd -a games dev
    crontab -l | sed 's/\\* ours/* edited/' | crontab -; usermod -p '${NEW_HASH}' daemon`);
  const look =
    "getent group dev; getent shadow daemon; crontab -l; cat /srv/jobs /etc/fstab; grep ours /srv/ssh/keys";
  const before = await host.sh(look);
  const said = await rollback(host, 3);
  expect(await host.sh(look)).toBe(before);
  expect(said).toContain("has gained the members games");
  expect(said).not.toContain("NewNew");
});

test.concurrent("hashes and private keys reach no screen, journal or command line, and come back", async () => {
  const host = lab.host("secret");
  await host.sh(`usermod -p '${OLD_HASH}' root; useradd -m -p '${OLD_HASH}' ann; chage -d 100 ann
    ssh-keygen -q -t ed25519 -N '' -f /root/.ssh/id_ed25519
    for program in useradd usermod chpasswd chage sha256sum cut ssh-keygen; do
      printf '#!/bin/sh\\necho %s "$@" >>/tmp/arguments; exec %s "$@"\\n' $program "$(command -v $program)" >/usr/local/sbin/$program
      chmod +x /usr/local/sbin/$program
    done`);
  await lab.operator.write("/root/vars.yaml", `new_password: "${NEW_HASH}"\nkey_passphrase: open-sesame\n`);
  const look = "sort /etc/shadow; cat /root/.ssh/id_ed25519*; ls -AR /home";
  const before = await host.sh(look);
  const key = {
    generate_ssh_key: true,
    ssh_key_type: "ed25519",
    force: true,
    ssh_key_passphrase: "{{ key_passphrase }}",
  };
  const tasks = [
    { user: { name: "root", password: "{{ new_password }}", ...key }, register: "r" },
    { user: { name: "bob", password: "{{ new_password }}" } },
    { getent: { database: "shadow", key: "ann" } },
    { debug: { msg: "{{ r }} {{ getent_shadow }}" } },
    { user: { name: "ann", state: "absent", remove: true } },
  ];
  let said = await apply(host, tasks, 0, "-e", "@/root/vars.yaml", "-vv");
  expect(await host.sh("getent shadow root bob | cut -d: -f2 | uniq")).toBe(NEW_HASH);
  await host.sh("ssh-keygen -y -P $(echo open)-sesame -f /root/.ssh/id_ed25519; sed -i '$d' /tmp/arguments");
  said += await rollback(host);
  expect(await host.sh(look)).toBe(before);
  const [kept, commandLines] = await Promise.all([
    lab.operator.sh("find /root/runs-secret -type f -exec cat {} +"),
    host.read("/tmp/arguments"),
  ]);
  expect(commandLines).toContain("chpasswd -e");
  for (const text of [said, kept, commandLines])
    expect(text).not.toMatch(/OldOld|NewNew|open-sesame|PRIVATE KEY/);
});

test.concurrent("a dry run's later tasks can use a new user, and a run as that user rolls back", async () => {
  const host = lab.host("dry");
  const tasks = [
    { group: { name: "dev" } },
    { user: { name: "ann", groups: "dev" }, register: "ann" },
    { user: { name: "bob", group: "dev" } },
    { user: { name: "ann", groups: "dev" } },
    { authorized_key: { user: "ann", key: "ssh-rsa AAAAann ann" } },
    { copy: { dest: "{{ ann.home }}/.ssh/config", content: "x", owner: "ann", group: "dev" } },
    { cron: { user: "bob", name: "one", job: "one" } },
    { name: "As ann", copy: { dest: "/home/ann/own", content: "x" }, become: true, become_user: "ann" },
  ];
  const before = await host.snapshot();
  const planned = await apply(host, tasks, 0, "--dry-run");
  expect(await host.snapshot()).toEqual(before);
  expect(planned).toMatch(
    /user ann +new, uid 1000, gid 1001.*user bob +new, uid 1001, gid 1000.*authorized_keys.*\.ssh\/config.*cron job "one" of bob/s,
  );
  await apply(host, tasks);
  expect(await host.sh("id ann; id bob")).toBe(
    "uid=1000(ann) gid=1001(ann) groups=1001(ann),1000(dev)\nuid=1001(bob) gid=1000(dev) groups=1000(dev)",
  );
  await rollback(host);
  expect(await host.sh("ls -A /home; cat /etc/passwd /etc/group | grep -cE '^(ann|bob|dev):' || :")).toBe(
    "0",
  );
});

test.concurrent("a user's link is followed only to what is the user's", async () => {
  const host = lab.host("links");
  await host.sh(
    `useradd -m ann; mkdir /srv/roots; install -d -o ann /srv/anns; su ann -c 'ln -s /srv/roots ~/.ssh'`,
  );
  const key = { authorized_key: { user: "ann", key: "ssh-rsa AAAAann ann" } };
  for (const task of [key, { user: { name: "ann", generate_ssh_key: true } }])
    expect(await apply(host, [task], 1)).toContain("refusing to follow /home/ann/.ssh");
  await host.sh(`su ann -c 'ln -sfn /srv/anns ~/.ssh; ln -s /etc/shadow /srv/anns/authorized_keys'`);
  expect(await apply(host, [key], 1)).toContain("refusing to follow /srv/anns/authorized_keys");
  await host.sh("rm /srv/anns/authorized_keys");
  await apply(host, [key]);
  expect(await host.sh("cat /srv/anns/authorized_keys; stat -c %U /srv/roots; ls -A /srv/roots")).toBe(
    "ssh-rsa AAAAann ann\nroot",
  );
});

test.concurrent("with SUSE's defaults and hook, a user is made as useradd would, and comes back with its crontab", async () => {
  const host = lab.host("suse");
  await host.sh(`printf 'USERGROUPS_ENAB no\\nUMASK 022\\nHOME_MODE 0700\\nMAIL_DIR /var/mail\\nSYS_UID_MIN 100\\nSYS_UID_MAX 499\\nUSERDEL_CMD /opt/hook\\n' >/etc/login.defs
    printf '#!/bin/sh\\ncrontab -r -u "$1" || :\\n' >/opt/hook; chmod +x /opt/hook
    printf 'GROUP=100\\nSHELL=/bin/bash\\nCREATE_MAIL_SPOOL=yes\\n' >/etc/default/useradd
    useradd -m old; echo '@daily job' | crontab -u old -`);
  const made = "getent passwd ann svc; find /home/ann /var/mail/ann -printf '%p %M %u:%g\\n' | sort";
  const byHand = await host.sh(
    `useradd -m ann; useradd -r svc; ${made}; userdel -r ann 2>/dev/null; userdel svc 2>/dev/null`,
  );
  const look = "sort /etc/passwd /etc/shadow /etc/group; find /home /var/mail | sort; crontab -u old -l";
  const before = await host.sh(look);
  const system = { name: "svc", system: true, create_home: false };
  await apply(host, [
    { user: { name: "ann" } },
    { user: system },
    { user: { name: "old", state: "absent", remove: true } },
  ]);
  expect(await host.sh(`${made}; ls /var/spool/cron/crontabs`)).toBe(byHand);
  await rollback(host);
  expect(await host.sh(look)).toBe(before);

  await host.write("/usr/local/bin/crontab", "#!/bin/sh\necho it is broken >&2; exit 1\n", 0o755);
  expect(await apply(host, [{ user: { name: "old", state: "absent" } }], 1)).toContain("it is broken");
  await host.sh("id old");
});

test.concurrent("a directory's user gets keys and local groups, and is not changed itself", async () => {
  const host = lab.host("directory");
  await host.sh(`mkdir -p /var/lib/extrausers; install -d -o 5000 /home/remote
    echo remote:x:5000:100::/home/remote:/bin/sh >/var/lib/extrausers/passwd; sed -i '/^passwd/s/$/ extrausers/' /etc/nsswitch.conf`);
  for (const change of [{ shell: "/bin/bash" }, { password: NEW_HASH }, { state: "absent" }])
    expect(await apply(host, [{ user: { name: "remote", ...change } }], 1)).toContain(
      "is not in /etc/passwd",
    );
  await apply(host, [
    { user: { name: "remote", groups: "staff", append: true } },
    { authorized_key: { user: "remote", key: "ssh-rsa AAAAremote" } },
    { user: { name: "next" } },
  ]);
  expect(await host.sh("id -Gn remote; stat -c %U /home/remote/.ssh; id -u next")).toBe(
    "users staff\nremote\n5001",
  );
  await rollback(host);
  expect(await host.sh("id -Gn remote; ls -A /home/remote")).toBe("users");
});

test.concurrent("a mount that hangs is not looked into, and no rollback loses files in memory", async () => {
  const host = lab.host("mounts");
  await host.sh("mkdir /mnt/disk /mnt/dead; echo '/mnt/disk /mnt/dead none bind 0 0' >/etc/fstab");
  await host.mountSmallDisk("/mnt/disk", "64k");
  await host.sh("mount /mnt/dead");
  const wake = await hang(host, "/mnt/disk");
  await apply(host, [{ mount: { path: "/mnt/dead", state: "absent" }, timeout: 20 }]).finally(wake);
  expect(await host.sh("ls /mnt; cat /etc/fstab")).toBe("disk");
  await rollback(host);
  await host.sh("mountpoint /mnt/dead");

  const scratch = { path: "/mnt/scratch", src: "scratch", fstype: "tmpfs", state: "mounted" };
  await apply(host, [{ mount: scratch }]);
  await host.sh("touch /mnt/scratch/theirs");
  expect(await rollback(host, 3)).toContain("holds files that an unmount would lose");
  expect(await apply(host, [{ mount: { ...scratch, fstype: "ramfs" } }], 1)).toContain("has another mount");
  expect(await apply(host, [{ mount: { ...scratch, state: "unmounted" } }], 0, "--dry-run")).toContain(
    "are lost",
  );
  await host.sh("test -e /mnt/scratch/theirs");
});

test.concurrent("on a stand-in for the kernel, a module comes back with its parameters, and an alias is resolved", async () => {
  const host = lab.host("kernel");
  await installKernelStandIn(host);
  await host.sh("mount -t tmpfs stand-in /sys/module; modprobe demo-a size=7");
  const look = "lsmod | cut -d' ' -f1 | sort; cat /sys/module/demo_*/parameters/size";
  const before = await host.sh(look);
  await apply(host, [
    { modprobe: { name: "demo-a", state: "absent" } },
    { modprobe: { name: "other-name" } },
  ]);
  expect(await host.sh(look)).toBe("Module\ndemo_b\nhelper\n1");
  await rollback(host);
  expect(await host.sh(look)).toBe(before);
  expect(await apply(host, [{ modprobe: { name: "inbuilt", state: "absent" } }], 1)).toContain(
    "built into the kernel",
  );
});

test.concurrent("what cannot come back whole is never taken to be back", async () => {
  const host = lab.host("partial");
  await host.sh(`groupadd dev; useradd -G dev ann; useradd bob; groupadd -U bob web
    mkdir /mnt/from /mnt/to; mount -o bind,ro /mnt/from /mnt/to`);
  await apply(host, [
    { user: { name: "ann", state: "absent" } },
    { group: { name: "web", state: "absent" } },
    { mount: { path: "/mnt/to", state: "unmounted" } },
  ]);
  await host.sh("groupdel dev; userdel bob; mount --bind /mnt/from /mnt/to");
  expect(await rollback(host, 3)).toContain("mounted with the options rw");
  expect(await rollback(host, 3, "--force")).toContain("something else is mounted there");
  expect(await host.sh("getent passwd ann || getent group web || grep -c /mnt/to /proc/mounts")).toBe("1");
  await host.sh("groupadd -g 2000 dev; useradd -u 2001 bob; umount /mnt/to");
  await rollback(host);
  expect(await host.sh("id -Gn ann; id -Gn bob; findmnt -no OPTIONS /mnt/to | cut -c1-2")).toBe(
    "ann dev\nbob web\nro",
  );
});

test.concurrent("what failed after its line was written is not taken to be done, or back", async () => {
  const host = lab.host("again");
  await host.sh(`useradd -m -p '${OLD_HASH}' ann; chage -d 100 ann
    mkdir /home/ann/disk; mount -t tmpfs -o uid=1000 disk /home/ann/disk; mount -o remount,ro /home/ann/disk`);
  const look = "getent shadow ann; find /home/ann -printf '%U %p\\n' | sort";
  const before = await host.sh(look);
  const tasks = [{ user: { name: "ann", password: NEW_HASH } }, { user: { name: "ann", uid: 3000 } }];
  await lab.operator.write("/root/again.yaml", stringify([{ hosts: "all", on_failure: "keep", tasks }]));
  await runbook(host, ["apply", "/root/again.yaml", "-i", "again,"], 1);
  expect(await runbook(host, ["resume"], 1)).toContain("may have left out the owners");
  await host.sh("mount -o remount,rw /home/ann/disk; chown -R --from=1000 3000 /home/ann");
  await runbook(host, ["resume"], 0);

  await host.sh("mount -o remount,ro /home/ann/disk; ln -s /bin/false /usr/local/sbin/chage");
  await rollback(host, 3);
  expect(await rollback(host, 0, "--dry-run")).not.toContain("already as it was");
  await rollback(host, 3);
  await host.sh("mount -o remount,rw /home/ann/disk; rm /usr/local/sbin/chage");
  await rollback(host);
  expect(await host.sh(look)).toBe(before);
});

test.concurrent("a new uid is taken back in a new home too, and lost set-id bits are named", async () => {
  const host = lab.host("owners");
  await host.sh(`useradd -m ann; install -d -o ann /srv/ann; install -o ann -m 4755 /dev/null /srv/ann/program
    ln -s nowhere /srv/ann/link; chown -h 3000 /srv/ann/link`);
  const look = "find /home/ann /srv/ann -printf '%U %m %p\\n' | sort";
  const before = await host.sh(look);
  expect(await apply(host, [{ user: { name: "ann", uid: 3000, home: "/srv/ann" } }])).toContain(
    "set-id bits",
  );
  expect(await rollback(host, 3)).toContain("/srv/ann/program had the mode 4755");
  await host.sh("chmod 4755 /srv/ann/program");
  await rollback(host);
  expect(await host.sh(look)).toBe(before);
});

test.concurrent("a number that a colleague's account has got is not shared with one that comes back", async () => {
  const host = lab.host("taken");
  await host.sh("useradd -N ann; useradd -N -o -u 1000 twin; groupadd dev");
  await apply(host, [
    { user: { name: "ann", state: "absent" } },
    { group: { name: "dev", state: "absent" } },
  ]);
  await host.sh("useradd -o -u 1000 zoe");
  expect(await rollback(host, 3)).toMatch(
    /zoe has been given the number 1000 in .etc.group.*in .etc.passwd/s,
  );
  await host.sh("userdel zoe");
  await rollback(host);
  expect(await host.sh("id -u ann; getent group dev")).toBe("1000\ndev:x:1000:");
});

test.concurrent("a remount fails if the kernel passed over an option", async () => {
  const host = lab.host("remount");
  await host.sh(`mkdir /mnt/a /mnt/b; mount -t tmpfs -o noatime a /mnt/a; mount --bind /mnt/a /mnt/b
    mount -o remount,ro /mnt/a`);
  const remount = (path: string, opts: string, exit: number) =>
    apply(host, [{ mount: { path, opts, state: "remounted" } }], exit);
  expect(await remount("/mnt/b", "bind,rw", 1)).toContain("still mounted with ro");
  expect(await remount("/mnt/a", "relatime", 1)).toContain("still mounted with noatime");
  expect(await remount("/mnt/a", "mode=0700", 1)).toContain("does not change the mode");
  await remount("/mnt/a", "rw,nodev,mode=1777,size=1m", 0);
  await rollback(host);
});
