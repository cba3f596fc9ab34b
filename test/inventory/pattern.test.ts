import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { emptyInventory } from "../../src/inventory/inventory.ts";
import { loadInventory } from "../../src/inventory/load.ts";
import { groupsOf } from "../../src/inventory/membership.ts";
import { matchHosts, selectHosts } from "../../src/inventory/pattern.ts";
import { folderOf, load, refusalOf } from "./site.ts";

const site = await loadInventory(["inventory/example-site.yaml"]);
const short = (hosts) => hosts.join(" ").replaceAll("ncn-", "");

test.each([
  ["workers:!ncn-w003", "w001 w002 w004"],
  ["ncn-m00[1-2],ncn-w[001,004]", "m001 m002 w001 w004"],
  ["ncn-w[002:003]:ncn-m001", "w002 w003 m001"],
  ["!kubernetes", "s001 s002 s003"],
  ["&workers,all:!ncn-w[001-003]", "w004"],
  ["masters[0], masters[-1] workers[2:]", "m001 m003 w003 w004"],
  ["ncn-[ms]001", "m001 s001"],
  ["*-w[003-009]*", "w003 w004"],
  ["~(?i)NCN-(?:m|s)0{1,2}1", "m001 s001"],
  ["localhost,127.0.0.1,::1", "localhost 127.0.0.1 ::1"],
])("%s matches", (pattern, hosts) => {
  expect(short(selectHosts(site, pattern, "--limit"))).toBe(hosts);
});

test("a range of names is not taken for a subscript of a group", async () => {
  const web = await load("[web]\nweb[1:4]\n");
  expect(matchHosts(web, "web[1-2]").hosts).toEqual(["web1", "web2"]);
  expect(matchHosts(web, "web[1:2]").hosts).toEqual(["web2", "web3"]);
});

test("terms that name nothing are reported, and an empty group is not", () => {
  const { hosts, unmatched } = matchHosts(site, "ungrouped,ncn-w[003-006],db*,masters[7],!ncn-x1");
  expect(short(hosts)).toBe("w003 w004");
  expect(unmatched).toEqual(["ncn-w[005-006]", "db*", "masters[7]", "ncn-x1"]);
});

test("localhost needs no inventory, and is not in all", () => {
  expect(matchHosts(emptyInventory, "localhost")).toEqual({ hosts: ["localhost"], unmatched: [] });
  expect(matchHosts(emptyInventory, "all")).toEqual({ hosts: [], unmatched: [] });
});

test.each([
  ["", "--limit is empty"],
  [" , :", "--limit is empty"],
  ["!", 'names "!"'],
  ["ncn-w01", 'did you mean \\"ncn-w001\\"'],
  ["masters,wrokers", 'did you mean \\"workers\\"'],
  ["all:!ncn-w03", 'names "ncn-w03"'],
  ["masters:&workers", "has the groups all, masters, workers"],
  ["~(", "not a valid pattern"],
  ["ncn-w[004-001]", "runs backwards"],
  ["@/no/such/file", "no such file"],
])("--limit '%s' is refused", async (pattern, words) => {
  const problem = await refusalOf(() => selectHosts(site, pattern, "--limit"));
  expect(`${problem.message} ${JSON.stringify(problem.hint)}`).toContain(words);
});

test("a pattern that would never end is refused", async () => {
  const long = await load(`${"a".repeat(60)}.example\n`);
  expect((await refusalOf(() => selectHosts(long, "~(a+)+$", "--limit"))).message).toBe(
    'matching the pattern "~(a+)+$" passed the limit of 2 seconds',
  );
});

test("@file gives a term a line, and an empty file never means every host", async () => {
  const folder = folderOf({ retry: "\ufeffncn-w002 # disk\r\n\r\nncn-m001\r\n", empty: "# none\n" });
  expect(short(selectHosts(site, `@${join(folder, "retry")}`, "--limit"))).toBe("w002 m001");
  const problem = await refusalOf(() => selectHosts(site, `@${join(folder, "empty")},!masters`, "--limit"));
  expect(problem.message).toBe("the file names no host");
});

describe("the roles' other names", () => {
  test("answer both ways", async () => {
    expect(short(matchHosts(site, "Management_Master:&master").hosts)).toBe("m001 m002 m003");
    const cfs = await load("[Management_Master]\nx1\n[Management_Worker]\nx2\n");
    expect(matchHosts(cfs, "masters,worker,storage")).toEqual({ hosts: ["x1", "x2"], unmatched: [] });
    expect(cfs.groups.get("masters")).toEqual(["x1"]);
    expect(cfs.groups.get("storage")).toEqual([]);
    expect(groupsOf(cfs, "x1")).toEqual(["Management_Master", "masters"]);
  });

  test("add no group to an inventory of another kind", async () => {
    const other = await load("[workers]\nw1\n");
    expect([...other.groups.keys()]).toEqual(["all", "ungrouped", "workers"]);
    expect(matchHosts(other, "masters")).toEqual({ hosts: [], unmatched: [] });
    expect(matchHosts(await load("[web]\nw1\n"), "masters").unmatched).toEqual(["masters"]);
  });
});
