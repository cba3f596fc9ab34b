import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import type { HostReader } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";
import { toText } from "../../template/index.ts";
import { fieldName, readArguments } from "../arguments.ts";
import { field, oneOf, text, textList } from "../fields.ts";
import { defineModule, type Module } from "../module.ts";
import { apt } from "./apt.ts";
import { dnf } from "./dnf.ts";
import { UNDO_NOTES } from "./names.ts";
import { concludeRequest } from "./transaction.ts";
import { zypper } from "./zypper.ts";

const MODULES = new Map<string, Module>(
  Object.entries({ apt, dnf, yum: dnf, zypper, "community.general.zypper": zypper }),
);

const TOOLS = [
  { name: "zypper", program: "zypper", family: /suse|sles/ },
  { name: "apt", program: "apt-get", family: /debian|ubuntu/ },
  { name: "dnf", program: "dnf", family: /rhel|fedora|centos/ },
];

/** Some hosts have another family's tool too, as for building images. */
async function managerOf(host: HostReader): Promise<string> {
  const look = sh`grep -E '^ID(_LIKE)?=' /etc/os-release; for one in ${TOOLS.map(({ program }) => program)}; do command -v "$one"; done; :`;
  const lines = outputOf(await host.run(look), "look for a package manager").split("\n");
  const present = TOOLS.filter(({ program }) => lines.some((line) => line.endsWith(`/${program}`)));
  const own = present.find(({ family }) => lines.some((line) => line.startsWith("ID") && family.test(line)));
  const found = own ?? present[0];
  if (!found)
    throw new TaskFailure("the host has none of zypper, apt-get and dnf: use command, with an undo");
  return found.name;
}

const unknownIn = (options: Value) =>
  options instanceof Map
    ? [...options.keys()]
        .map(String)
        .find((key) => ![apt, dnf, zypper].some((module) => fieldName(module, key)))
    : undefined;

export const anyPackage = defineModule({
  name: "package",
  summary: "Installs, upgrades or removes packages with the host's own apt, dnf or zypper.",
  notes: `${UNDO_NOTES} It takes the other options of that module, and returns what it does.`,
  example: "package:\n  name: socat\n  state: present",
  fields: {
    name: textList("The packages, as the host's package manager names them.").optional(),
    state: text("present, latest or absent.").optional(),
    use: oneOf(
      ["auto", ...MODULES.keys()],
      "The module to use. The variable `ansible_package_use` also says.",
    ).default("auto"),
    options: field<Dict>(
      "mapping",
      "Any other argument goes to that module.",
      (value) => `options of apt, dnf or zypper, and "${unknownIn(value)}" is not one that is supported`,
      (value) => (value instanceof Map && !unknownIn(value) ? value : undefined),
    ),
  },
  rest: "options",
  effect: "changes",
  async inspect({ name, state, use, options }, context) {
    const chosen = use === "auto" ? toText(context.scope.get("ansible_package_use") ?? "") : use;
    const manager = chosen && chosen !== "auto" ? chosen : await managerOf(context.host);
    const module = MODULES.get(manager.replace(/^ansible\.\w+\./, ""));
    if (!module)
      throw new TaskFailure(`the package manager "${manager}" is not supported: use command, with an undo`);
    const { args, problems } = readArguments(
      module,
      new Map([["name", name ?? null], ["state", state ?? null], ...options]),
    );
    if (problems.length > 0) throw new TaskFailure(problems.map(({ message }) => message).join("; "));
    return module.plan(args, await module.inspect(args, context));
  },
  plan: (_, plan) => plan,
  conclude: ({ name = [] }, outputs) => concludeRequest(outputs, name.length > 0),
});
