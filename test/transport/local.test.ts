import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { afterEach, expect, test, vi } from "vitest";
import { createTransport } from "../../src/transport/index.ts";
import { runLocal, shellOverProcess } from "../../src/transport/process.ts";
import { Unreachable } from "../../src/transport/transport.ts";

const here = () =>
  createTransport({ kind: "auto", connectSeconds: 10 }).connect({ name: "me", address: "me", local: true });

afterEach(() => vi.unstubAllEnvs());

test("a local shell leads a session of its own, and a second one works while it is busy", async () => {
  const connection = await here();
  const [busy, second] = [await connection.shell(), await connection.shell()];
  busy.stdin.write("read -r line\n");
  second.stdin.end("echo $$; cut -d' ' -f6 /proc/$$/stat\n");
  const [pid, session] = (await text(second.stdout)).split("\n");
  expect(session).toBe(pid);
  connection.close();
  await busy.closed;
  await expect(connection.shell()).rejects.toBeInstanceOf(Unreachable);
});

test("a local shell keeps none of its output, and passes on no spare descriptor", async () => {
  const connection = await here();
  const [flood, listing] = [await connection.shell(), await connection.shell()];
  flood.stdin.end("head -c 400000000 /dev/zero\n");
  let [bytes, peak] = [0, 0];
  for await (const chunk of flood.stdout) {
    bytes += chunk.length;
    peak = Math.max(peak, process.memoryUsage().arrayBuffers);
  }
  expect(bytes).toBe(4e8);
  expect(peak).toBeLessThan(bytes / 2);
  listing.stdin.end("ls /proc/$$/fd\n");
  expect((await text(listing.stdout)).match(/^[0-5]$/gm)).toEqual(["0", "1", "2"]);
  connection.close();
});

test("a shell counts as closed although its child holds the output, and later writes are dropped", async () => {
  const shell = shellOverProcess(spawn("/bin/sh"));
  shell.stdin.write("sleep 60 & echo $!; exit\n");
  const [child] = await once(shell.stdout, "data");
  await shell.closed;
  expect(process.kill(Number(child))).toBe(true);
  shell.stdin.write("echo late\n");
});

test("becoming oneself needs no sudo, and loses none of the output that follows", async () => {
  const connection = await here();
  const user = (await runLocal(["id", "-un"])).stdout.trim();
  const shell = await connection.shell({ user, password: "echo leaked" });
  shell.stdin.write("echo first; echo done >&2\n");
  await once(shell.stderr, "data");
  expect(String(await once(shell.stdout, "data"))).toBe("first\n");
  connection.close();
});

test("runLocal passes arguments, input and variables as they are, whatever ZX_ variables say", async () => {
  vi.stubEnv("ZX_PREFIX", "exit 9;");
  const words = ["it's", "$HOME", "", "a\nb", "*", "\\n"];
  expect((await runLocal(["printf", "[%s]", ...words])).stdout).toBe(
    words.map((word) => `[${word}]`).join(""),
  );
  const script = 'cat; echo "$NOTE" >&2; exit 3';
  expect(await runLocal(["sh", "-c", script], { input: "in", env: { NOTE: "note" } })).toEqual({
    status: 3,
    stdout: "in",
    stderr: "note\n",
  });
  expect((await runLocal(["cat"])).status).toBe(0);
  expect((await runLocal(["no-such-program"], { input: "x".repeat(1 << 20) })).status).toBe(127);
});
