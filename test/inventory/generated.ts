import fc from "fast-check";
import { stringify } from "yaml";

const GROUPS = ["web", "db", "east", "west", "prod"];
const ENTRIES = ["n1", "n2", "n[2:4]", "w[08:11]", "r[a:c].lab", "x[1:2]c[0:4:2]", "10.0.0.7", "gw:2222"];
const INI_VALUES = `1 -7 010 1.5 1e3 0x1f True true None yes 10.0.0.1 a=b "a b" "'7'" "[1,'a',(2,3)]" "{'k':[1,]}" "(4)" "[a]" ''`;
const PATTERN_TERMS =
  `${GROUPS.join(" ")} all * ungrouped n1 n3 w09 gw 10.0.0.7 n* *.lab w?? w* x[12]c* [!nw]*
  ~n[12] ~(web|db) ~.*c0$ all[0] all[1:3] all[2:] all[-1] nothing`.split(/\s+/);

const names = fc.constantFrom("a", "b", "c");
const variables = fc.dictionary(names, fc.oneof(fc.nat(999), fc.array(fc.nat(9), { maxLength: 2 })), {
  maxKeys: 2,
});
const iniValue = fc.constantFrom(...INI_VALUES.match(/"[^"]*"|\S+/g));
const hosts = fc.uniqueArray(fc.tuple(fc.constantFrom(...ENTRIES), variables, iniValue), {
  maxLength: 3,
  selector: ([entry]) => entry,
});
const group = fc.record({
  hosts,
  variables,
  priority: fc.nat(3),
  children: fc.subarray(GROUPS, { maxLength: 2 }),
});

const assignments = (vars) => Object.entries(vars).map(([name, value]) => `${name}=${JSON.stringify(value)}`);

function asIni(groups) {
  const sections = groups.flatMap(({ name, hosts, variables, children }) => [
    `[${name}]`,
    ...hosts.map(([entry, vars, literal]) => [entry, ...assignments(vars), `literal=${literal}`].join(" ")),
    `[${name}:vars]`,
    ...assignments(variables),
    `[${name}:children]`,
    ...children,
  ]);
  return `${sections.join("\n")}\n`;
}

function asTree(groups) {
  const body = ({ hosts, variables, children }) => ({
    hosts: Object.fromEntries(hosts),
    vars: variables,
    children: Object.fromEntries(children.map((child) => [child, null])),
  });
  return Object.fromEntries(groups.map((group) => [group.name, body(group)]));
}

const FORMS = {
  ini: asIni,
  yml: (groups) => stringify(asTree(groups), { aliasDuplicateObjects: false }),
  json: (groups) => JSON.stringify(asTree(groups)),
};

/** Children come later in GROUPS than their parents, so there is no loop. */
const source = fc
  .tuple(
    fc.constantFrom(...Object.keys(FORMS)),
    fc.array(group, { minLength: 7, maxLength: 7 }),
    fc.boolean(),
  )
  .map(([form, bodies, nested]) => {
    const groups = ["all", "ungrouped", ...GROUPS].map((name, index) => {
      const { hosts, variables, priority, children } = bodies[index];
      const mayNest = index === 2 || (nested && index > 2);
      return {
        name,
        hosts,
        variables: priority > 1 ? { ...variables, ansible_group_priority: priority } : variables,
        children: mayNest ? children.filter((child) => GROUPS.indexOf(child) > index - 2) : [],
      };
    });
    return { form, text: FORMS[form](groups), nested };
  });

const variableFile = fc.tuple(
  fc.constantFrom("inventory", "playbook"),
  fc.constantFrom(
    ...["all", "all", ...GROUPS].map((name) => `group_vars/${name}`),
    "host_vars/n2",
    "host_vars/w09",
  ),
  fc.constantFrom(".yml", ".yaml", ".json", "/1.yml", "/2"),
  variables,
);

const pattern = fc
  .tuple(
    fc.array(fc.tuple(fc.constantFrom("", "", "!", "&"), fc.constantFrom(...PATTERN_TERMS)), {
      minLength: 1,
      maxLength: 3,
    }),
    fc.constantFrom(",", ", ", ":"),
  )
  .map(([terms, separator]) => terms.map((term) => term.join("")).join(separator));

/** One or two inventory files, with variable files beside them and beside a playbook, and patterns to try. */
export const generatedSite = fc
  .tuple(
    fc.array(source, { minLength: 1, maxLength: 2 }),
    fc.array(variableFile, { maxLength: 10 }),
    fc.array(pattern, { minLength: 20, maxLength: 20 }),
  )
  .map(([sources, variableFiles, patterns]) => ({
    files: Object.fromEntries([
      ["playbook/site.yml", ""],
      ...sources.map(({ form, text }, index) => [`inventory/${index}.${form}`, text]),
      ...variableFiles.map(([folder, name, ending, vars]) => [
        `${folder}/${name}${ending}`,
        JSON.stringify(vars),
      ]),
    ]),
    patterns,
    // Ansible walks the children of several parents in the order of a Python set.
    ordered: sources.every(({ nested }) => !nested),
  }));
