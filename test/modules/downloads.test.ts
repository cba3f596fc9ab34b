import { expect, test } from "vitest";
import { toValue } from "../../src/base/values/value.ts";
import { readArguments } from "../../src/modules/arguments.ts";
import { sumInList } from "../../src/modules/downloads/checksum.ts";
import { getUrl } from "../../src/modules/downloads/get-url.ts";
import { tarMembers, zipMembers } from "../../src/modules/downloads/members.ts";
import { unarchive } from "../../src/modules/downloads/unarchive.ts";

const [ONE, TWO] = ["1", "a"].map((digit) => digit.repeat(64));

test.each([
  ["sha256sum's lines", `${ONE}  other\n${TWO}  app.tgz\n`],
  ["binary mode, and a folder", `${ONE} *other\n${TWO} *./app.tgz`],
  ["BSD's lines", `SHA256 (other) = ${ONE}\nSHA256 (app.tgz) = ${TWO}\n`],
  ["a lone sum", `${TWO.toUpperCase()}\n`],
  ["CRLF and a byte order mark", `\uFEFF${TWO}  app.tgz\r\n${ONE}  other\r\n`],
])("a list of sums may have %s", (_, list) => {
  expect(sumInList(list, "app.tgz", "sha256", "SUMS")).toBe(TWO);
});

test.each([
  [`${ONE}  other\n`, "SUMS has no checksum for app.tgz"],
  ["<html>\n", "is no sha256 sum"],
  [`${ONE.slice(24)}  app.tgz`, "is no sha256 sum"],
])("a list without the file's sum is refused: %s", (list, message) => {
  expect(() => sumInList(list, "app.tgz", "sha256", "SUMS")).toThrow(message);
});

test.each([
  [getUrl, { url: "example.org/f", dest: "/f" }, "must be an http, https, ftp or file address"],
  [getUrl, { url: "http://h/f", dest: "/f", checksum: ONE }, "must be ALGORITHM:SUM"],
  [getUrl, { url: "http://h/f", dest: "/f", checksum: "sha256:abc" }, "with a whole sum"],
  [unarchive, { src: "a", dest: "/d", extra_opts: ["--strip", 1, "-P"] }, "cannot have -P"],
  [unarchive, { src: "a", dest: "/d", extra_opts: ["--to-command=sh"] }, "cannot have --to-command"],
  [unarchive, { src: "a", dest: "/d", copy: false, remote_src: true }, "not both"],
])("bad arguments are refused: %#", (module, args, message) => {
  const { problems } = readArguments(module, toValue(args) as Map<string, string>);
  expect(problems.map((problem) => problem.message)).toEqual([expect.stringContaining(message)]);
});

test("tar's list gives odd names, set-id bits and both forms of an owner", () => {
  const line = (owner: string) =>
    String.raw`-rwsr-x--T ${owner}     2 2020-01-02 03:04:05.25 "./a \"b\"\n\303\251 -> c"`;
  expect(
    tarMembers([line("7/8"), `${ONE}  -`, "names", line("ann/domain users"), ""], "a.tar"),
  ).toMatchObject([
    {
      name: 'a "b"\né -> c',
      mode: 0o5750,
      uid: 7,
      gid: 8,
      group: "domain users",
      sum: ONE,
      mtime: 1577934245,
    },
  ]);
});

test("a list that lacks a file's sum is not believed", () => {
  const line = '-rw-r--r-- 0/0 2 2020-01-02 03:04:05 "f"';
  expect(() => tarMembers([line, "names", line], "a.tar")).toThrow("cannot make out");
});

test("a zip file from Windows has modes that the umask applies to", () => {
  const lines = [
    "drwx---     2.0 fat        0 b- stor 20200102.030405 my app/",
    "-r--a--     2.0 fat        2 t- defN 20200102.030405 my app/f ",
  ];
  expect(zipMembers([...lines, "sums", `${ONE}  -`, `${TWO}  -`], "a.zip")).toMatchObject([
    { name: "my app", type: "directory", mode: 0o777, masked: true },
    { name: "my app/f ", type: "file", mode: 0o444, masked: true, sum: TWO },
  ]);
});
