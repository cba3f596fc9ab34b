import { PassThrough } from "node:stream";
import { describe, expect, test } from "vitest";
import { sh } from "../../src/base/shell.ts";
import { parseHello } from "../../src/host/hello.ts";
import { parseLook } from "../../src/host/paths/path-info.ts";
import { Shell } from "../../src/host/shell.ts";

describe("a shell's hello", () => {
  const FIELDS = {
    pid: "41",
    uid: "1000",
    gid: "100",
    boot: "b.7",
    setsid: "/usr/bin/setsid",
    home: "/home/a b",
    cwd: "/",
    disk: "/disk",
    memory: "/memory",
    umask: "0027\n",
  };
  const hello = (changed = {}) =>
    parseHello(Buffer.from(["Welcome\0!\n", ...Object.values({ ...FIELDS, ...changed })].join("\0")));

  test("is read past a login script's greeting", () => {
    expect(hello()).toEqual({
      identity: { uid: 1000, gid: 100, umask: 0o27, home: "/home/a b" },
      pid: 41,
      cwd: "/",
      boot: "b.7",
      store: { disk: "/disk", memory: "/memory" },
    });
  });

  test.each([
    [{ uid: "" }, "did not report its uid"],
    [{ pid: "x", umask: "u=rwx\n" }, "did not report its pid, umask"],
    [{ setsid: "" }, "no `setsid` command"],
  ])("with %j is refused", (changed, message) => {
    expect(() => hello(changed)).toThrow(message);
  });
});

describe("a look at a path", () => {
  const look = (text) => parseLook("/f", Buffer.from(text, "latin1"));

  test("gives a file's attributes and every byte of its content", () => {
    const { info, rest } = look(["/f", "3 89a0 5 6 -1 ann domain users", "", "\xe9\0\n"].join("\0"));
    expect(info).toEqual({
      path: "/f",
      type: "file",
      mode: 0o4640,
      uid: 5,
      gid: 6,
      size: 3,
      mtime: -1,
      owner: "ann",
      group: "domain users",
    });
    expect([...rest]).toEqual([0xe9, 0, 10]);
  });

  test("gives a link's target, and whether an absent path has a folder", () => {
    expect(look(["/f", "1 a1ff 0 0 1 root root", "a\nb", ""].join("\0")).info.target).toBe("a\nb");
    expect(look("/f\0absent").info).toEqual({ path: "/f", type: "absent", parentExists: true });
    expect(look("/f\0orphan").info.parentExists).toBe(false);
  });

  test.each([
    "",
    "/f\0",
    "/f\0%s %f %u\0\0",
    "/f\0x 81a4 0 0 1 root root\0\0",
    "/f\x001 81a4 0 0 1 root root\0",
  ])("%j is refused", (text) => expect(() => look(text)).toThrow("cannot read /f"));
});

test("a reply with no exit code is not taken for a success", async () => {
  const [stdin, stdout, stderr] = [1, 2, 3].map(() => new PassThrough());
  const shell = new Shell({ stdin, stdout, stderr, closed: new Promise(() => {}), close() {} });
  const reply = shell.exchange(
    (nonce) => {
      for (const stream of [stdout, stderr]) stream.write(`\n${nonce} \n`);
      return sh`:`;
    },
    { seconds: 1 },
  );
  await expect(reply).rejects.toThrow("no exit code");
});
