import { sh } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import { outputOf } from "../../host/replies/output.ts";
import { field, oneOf } from "../fields.ts";
import { openPlainly, planLines } from "../files/common/edit.ts";
import { defineModule } from "../module.ts";
import { checkedSetting } from "./checked-setting.ts";

const SUBJECT = "hostname";

/** A container's /proc/sys is read-only, and a minimal host has no `hostname`. */
const setName = (name: string) =>
  sh`if command -v hostname >/dev/null; then hostname ${name}; else printf %s ${name} >/proc/sys/kernel/hostname; fi`;

const isName = (line: string) => /^\s*[^#\s]/.test(line);

export const hostname = defineModule({
  name: "hostname",
  summary: "Sets the host's name, now and in /etc/hostname.",
  notes:
    "It leaves /etc/hosts and systemd's pretty name. Returns name, and sets the facts hostname, nodename, fqdn and domain.",
  example: "hostname:\n  name: ncn-w001",
  fields: {
    name: field(
      "text",
      "The name.",
      "a host name: up to 64 letters, digits, dots, dashes and underscores",
      (value) => (typeof value === "string" && /^\w[\w.-]{0,63}$/.test(value) ? value : undefined),
    ),
    use: oneOf(["systemd", "debian"], "Has no effect: both keep the name in /etc/hostname.").optional(),
  },
  effect: "changes",
  async inspect({ name }, { host }) {
    const [file, live, known] = await Promise.all([
      openPlainly(host, "/etc/hostname"),
      host.run(sh`exec uname -n`),
      host.run(sh`exec getent hosts ${name}`),
    ]);
    const names = known.stdout.toString().split("\n", 1)[0]?.trim().split(/\s+/).slice(1) ?? [];
    const fqdn = names.find((one) => one.includes(".")) ?? names[0] ?? name;
    return { file, fqdn, now: host.planned(SUBJECT) ?? outputOf(live, "read the host's name").trim() };
  },
  plan({ name }, { file, now, fqdn }) {
    const inFile = planLines(file, (lines) =>
      lines.find(isName)?.trim() === name ? lines : [...lines.filter((line) => !isName(line)), name],
    );
    const live = checkedSetting(sh``, {
      subject: SUBJECT,
      from: now,
      to: name,
      read: sh`uname -n`,
      apply: setName(name),
      restore: setName(now),
    });
    const known = {
      hostname: name.replace(/\..*/, ""),
      nodename: name,
      fqdn,
      domain: fqdn.split(".").slice(1).join("."),
    };
    const facts = (prefix: string): Dict =>
      new Map(Object.entries(known).map(([fact, value]) => [prefix + fact, value]));
    return {
      result: { name, ansible_facts: facts("ansible_") },
      facts: new Map([["ansible_facts", facts("")]]),
      changes: [...(now === name ? [] : [live]), ...(inFile.changes ?? [])],
    };
  },
});
