import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { foldHosts } from "../../src/inventory/fold.ts";
import { loadInventory } from "../../src/inventory/load.ts";
import { groupsOf } from "../../src/inventory/membership.ts";
import { matchHosts } from "../../src/inventory/pattern.ts";
import { expandRange } from "../../src/inventory/range.ts";
import { tools } from "../lab/tools.ts";
import { generatedSite } from "./generated.ts";
import { folderOf, load, plain } from "./site.ts";

async function output(packages, argv, input = "") {
  const env = { ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: "true" };
  const { code, stdout, stderr } = await (await tools(packages)).run(argv, { input, env });
  expect(code, stderr).toBe(0);
  return stdout;
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v, k)]));

describe("Ansible 2.20", () => {
  const ansible = (argv, input) => output({ conda: ["ansible-core=2.20"] }, argv, input);
  const sites = fc
    .sample(generatedSite, { seed: 5, numRuns: 60 })
    .map((site) => ({ ...site, folder: folderOf(site.files) }));
  const ours = ({ folder }) =>
    loadInventory([join(folder, "inventory")], { playbookFolder: join(folder, "playbook") });

  test("agrees on the groups, variables and patterns of generated sites", async () => {
    const questions = JSON.stringify(sites.map(({ folder, patterns }) => ({ folder, patterns })));
    const answers = JSON.parse(
      await ansible(["python", join(import.meta.dirname, "ask-ansible.py")], questions),
    );
    for (const [index, site] of sites.entries()) {
      const inventory = await ours(site);
      const { groups, hosts, matches } = answers[index];
      const files = JSON.stringify(site.files, null, 1);
      const inOrder = (lists) => mapValues(lists, (names) => (site.ordered ? names : names.toSorted()));
      expect(inOrder(plain(inventory).groups), files).toEqual(inOrder(groups));
      const withNames = (vars, host) => ({ ...vars, group_names: groupsOf(inventory, host) });
      expect(mapValues(plain(inventory).hosts, withNames), files).toEqual(hosts);
      const matched = mapValues(matches, (_, pattern) => matchHosts(inventory, pattern).hosts);
      expect(inOrder(matched), files).toEqual(inOrder(matches));
    }
  });

  test("what ansible-inventory prints reads back as the same site", async () => {
    const { folder } = sites[0];
    const from = ["-i", join(folder, "inventory"), "--playbook-dir", join(folder, "playbook")];
    const inventory = await ours(sites[0]);
    for (const form of [[], ["--yaml"]]) {
      const printed = await load(await ansible(["ansible-inventory", ...from, "--list", ...form]));
      expect(plain(printed).hosts).toEqual(plain(inventory).hosts);
      for (const host of inventory.hosts.keys())
        expect(groupsOf(printed, host)).toEqual(groupsOf(inventory, host));
    }
  });

  test("lists the example site's hosts in our order", async () => {
    const [file, pattern] = ["inventory/example-site.yaml", "storage[1:]:kubernetes:!ncn-?002"];
    const listed = await ansible(["ansible", "-i", file, "--list-hosts", pattern]);
    expect(matchHosts(await loadInventory([file]), pattern).hosts).toEqual(listed.match(/ncn-\w+/g));
  });
});

describe("nodeset", () => {
  const nodeset = async (flag, input) =>
    (await output({ debian: ["clustershell"] }, ["nodeset", flag], `${input}\n`)).trim();
  // One call serves many cases, each under a prefix of its own.
  const prefix = (index) => [...String(index).padStart(3, "0")].map((digit) => "abcdefghij"[digit]).join("");
  const padded = (width) => (number) => String(number).padStart(width, "0");

  test("folds generated names to the same text", async () => {
    const cases = fc.sample(
      fc.tuple(
        fc.uniqueArray(fc.integer({ min: 0, max: 25 }), { minLength: 1, maxLength: 20 }),
        fc.constantFrom(0, 3),
        fc.constantFrom(0, 90),
      ),
      { seed: 5, numRuns: 300 },
    );
    const names = cases.flatMap(([numbers, width, base], index) =>
      numbers.map((n) => `${prefix(index)}-n${padded(width)(base + n)}.lab`),
    );
    expect(foldHosts(names)).toBe(await nodeset("-f", names.join("\n")));
  });

  test("expands what we fold in several dimensions to the same names", async () => {
    const xname = fc.tuple(fc.nat(2), fc.nat(3), fc.nat(1)).map(([x, s, n]) => `x300${x}s${s}n${n}`);
    const cases = fc.sample(fc.uniqueArray(xname, { maxLength: 20, size: "max" }), { seed: 5, numRuns: 100 });
    const names = cases.flatMap((xnames, index) => xnames.map((name) => prefix(index) + name));
    expect((await nodeset("-e", foldHosts(names))).split(" ").sort()).toEqual(names.sort());
  });

  test("expands generated ranges to the same names", async () => {
    const span = fc.tuple(fc.nat(110), fc.nat(12), fc.constantFrom("", "", "/2", "/3"));
    const cases = fc.sample(fc.tuple(fc.array(span, { minLength: 1, maxLength: 3 }), fc.constantFrom(0, 3)), {
      seed: 5,
      numRuns: 200,
    });
    const ranges = cases.map(([spans, width], index) => {
      const items = spans.map(
        ([first, length, step]) => [first, first + length].map(padded(width)).join("-") + step,
      );
      return `${prefix(index)}[${items}]`;
    });
    const names = new Set(ranges.flatMap((range) => expandRange(range)));
    expect([...names].sort()).toEqual((await nodeset("-e", ranges.join("\n"))).split(" ").sort());
  });
});
