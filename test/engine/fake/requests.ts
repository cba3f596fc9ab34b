import { checksum } from "../../../src/host/bytes.ts";
import { NotFaked } from "./not-faked.ts";
import { capture, Ended, FakeProcess } from "./process.ts";
import { PROGRAMS } from "./programs.ts";

// Stand-ins for the shell functions of src/host/**/*.sh, with the same arguments. `io.status` is `rb_status`.

const STORE = "/var/lib/runbook";
const TYPE_BITS = { directory: 0o040000, file: 0o100000, link: 0o120000 };

async function runScript([seconds, , script], io, { host, user, variables }) {
  const process = Object.assign(new FakeProcess(host, user, PROGRAMS), { timeLeft: Number(seconds) });
  for (const [name, value] of variables) process.variables.set(name, value);
  try {
    return await process.evaluate(script, io);
  } catch (error) {
    if (!(error instanceof Ended) || error.status === "restarted") throw error;
    io.status(error.status);
    return error.code;
  }
}

/** Makes the change only if the path is as it was planned from. */
function ifAsExpected(files, path, expected, io, change) {
  const { type, mode, uid, gid, content, target } = files.get(path) ?? {};
  const line = type ? `${type} ${mode.toString(8)} ${uid} ${gid}` : "absent";
  const detail = type === "link" ? `${target}.` : content && checksum(content);
  if (expected === line || expected === `${line} ${detail}`) return change();
  io.status("stale");
  return 1;
}

function attributes(mode: string, owner: string) {
  const [uid, gid] = owner.split(":");
  return {
    ...(mode && { mode: Number.parseInt(mode, 8) }),
    ...(uid && { uid: Number(uid) }),
    ...(gid && { gid: Number(gid) }),
  };
}

async function write([path, expected, temporary, backup, , mode, owner], io, process) {
  const { files } = process.host;
  const content = capture();
  await process.call(["rb_content"], content);
  files.write(temporary, content.stdout());
  const invalid = await process.call(["rb_validate", temporary], io);
  files.remove(temporary);
  io.status(invalid ? "invalid" : "ended");
  if (invalid) return 1;
  return ifAsExpected(files, path, expected, io, () => {
    if (backup) files.write(backup, files.read(path));
    const entry = { type: "file", mode: 0o600, ...files.get(path), ...attributes(mode, owner) };
    files.set(path, { ...entry, content: content.stdout() });
  });
}

const PATHS = {
  rb_write: write,
  rb_set: ([path, expected, mode, owner], io, { host: { files } }) =>
    ifAsExpected(files, path, expected, io, () =>
      files.set(path, { ...files.get(path), ...attributes(mode, owner) }),
    ),
  rb_mkdir: ([path, , mode, owner], io, { host: { files } }) =>
    ifAsExpected(files, path, "absent", io, () =>
      files.set(path, { type: "directory", mode: 0o700, ...attributes(mode, owner) }),
    ),
  rb_link: ([path, expected, , target, owner], io, { host: { files } }) =>
    ifAsExpected(files, path, expected, io, () =>
      files.set(path, { type: "link", mode: 0o777, target, ...attributes("", owner) }),
    ),
  rb_discard: ([path, expected], io, { host: { files } }) =>
    ifAsExpected(files, path, expected, io, () => (files.list(path).length > 0 ? 1 : files.remove(path))),
  rb_remove: ([path, expected, backup], io, { host: { files } }) =>
    ifAsExpected(files, path, expected, io, () => files.move(path, backup)),
  rb_put_back: ([path, backup], io, { host: { files } }) =>
    ifAsExpected(files, path, "absent", io, () => files.move(backup, path)),
};

/** Waits for a change, and replies as it ended. */
async function report(receipt, io) {
  const { code = 0, status = "doubt", stdout = "", stderr = "" } = (await receipt) ?? {};
  io.out(stdout);
  io.err(stderr);
  io.status(status);
  return code;
}

/** Does the work only if this request is the one that makes the receipt. */
function underReceipt(name, boot, io, { host, shell }, work) {
  if (!shell.run) throw new NotFaked("a change on a shell that has not taken the lock");
  if ((host.drivers.get(shell.run) ?? shell.driver) !== shell.driver)
    return report({ code: 1, status: "fenced" }, io);
  const key = `${shell.run}/${name}`;
  if (boot === host.boot && !host.receipts.has(key)) host.receipts.set(key, work());
  return report(host.receipts.get(key), io);
}

/** Runs a request's work. If the host restarts under it, it leaves no result. */
export async function resultOf(work) {
  const io = capture();
  let status = "ended";
  try {
    const code = await work({ ...io, status: (word) => (status = word) });
    return { code, status, stdout: io.stdout(), stderr: io.stderr() };
  } catch (error) {
    if (error instanceof Ended && error.status === "restarted") return undefined;
    throw error;
  }
}

const RECEIPTS = {
  rb_change: ([name, boot, ...work], io, process) =>
    underReceipt(name, boot, io, process, () => resultOf((own) => process.call(work, own))),
  rb_settle: ([name, boot], io, process) =>
    underReceipt(name, boot, io, process, () => ({ status: "cancelled" })),
  rb_edit: (work, io, process) => process.call(work, io),
  async rb_command([mark, ...words], io, process) {
    const code = await runScript(words, io, process);
    for (const stream of [io.out, io.err]) stream(`\n${mark}\n`);
    return code;
  },
};

export const REQUESTS = {
  ...PATHS,
  ...RECEIPTS,
  rb_hello(_, { out }, { host }) {
    const fields = [100, 0, 0, host.boot, "/usr/bin/setsid", "/root", "/root", STORE, "/run/runbook", "0022"];
    out(`\0${fields.join("\0")}\n`);
  },
  rb_time_limit() {},
  rb_bounded: (work, io, process) => process.call(work, io),
  rb_try_processes: (_, { out }) => out("enough\n"),
  async rb_save([file], _, process) {
    const content = capture();
    await process.call(["rb_content"], content);
    process.host.files.write(file, content.stdout());
  },
  rb_run: runScript,
  rb_exec: ([seconds, script], io, process) => runScript([seconds, "/bin/sh", script], io, process),
  rb_look([written, follow, most], { out }, { host: { files } }) {
    const path = follow === "follow" ? files.follow(written) : written;
    if (!files.has(path)) return out(`${path}\0${files.hasFolderFor(path) ? "absent" : "orphan"}`);
    const { type, mode, uid, gid, target = "", content = "" } = files.get(path);
    const stat = [content.length, (TYPE_BITS[type] | mode).toString(16), uid, gid, 0, "root", "root"];
    out(`${path}\0${stat.join(" ")}\0${target}\0`);
    return out(content.length <= Number(most) ? content : "");
  },
  rb_lock([run, holder, , driver], { out, err, status }, { host, shell }) {
    const other = [...host.locks.values()].find((lock) => lock.run !== run || lock.driver !== driver);
    if (other) {
      status("held");
      err(other.run);
      return out(other.holder);
    }
    Object.assign(shell, { run, driver });
    if (host.locks.size === 0 && host.time) out(`time ${host.time}\n`);
    return void host.locks.set(shell, { run, holder, driver });
  },
  async rb_fence(_, { out }, { host, shell }) {
    host.drivers.set(shell.run, shell.driver);
    if (host.files.has(`${STORE}/${shell.run}/kept`)) out("kept\n");
    for (const [key, receipt] of host.receipts)
      if (key.startsWith(`${shell.run}/`) && receipt.status !== "cancelled") out(`${key.split("/")[1]}\n`);
  },
  rb_unlock([, time], _io, { host, shell }) {
    host.time = time ?? host.time;
    host.locks.delete(shell);
  },
};
