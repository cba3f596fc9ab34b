import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { PlannedSetting } from "../../../changes/setting/change.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { library } from "../../../host/shell.ts";
import { splitWords } from "../../commands/words.ts";
import { field, oneOf, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { checkedSetting, WITH_SBIN } from "../checked-setting.ts";
import { kernelName, planBootFiles, readBootFiles } from "./boot-files.ts";
import source from "./modules.sh?raw";

const subjectOf = (module: string) => `kernel module ${module}`;

async function inspectKernel(host: HostReader, name: string) {
  const [listing, resolved] = await Promise.all([
    host.run(sh`${WITH_SBIN}exec lsmod`),
    host.run(sh`${WITH_SBIN}exec modprobe --show-depends -- ${name}`),
  ]);
  const steps = resolved.stdout.toString();
  // The name may be an alias. The module itself comes after those that it needs.
  const needed = Array.from(steps.matchAll(/^insmod \S*\/([^/\s]+)\.ko\b/gm), ([, one = ""]) =>
    kernelName(one),
  );
  const isBuiltIn = needed.length === 0 && /^builtin /m.test(steps);
  const listed = isBuiltIn
    ? []
    : outputOf(listing, "list the kernel's modules")
        .split("\n")
        .map((line) => line.split(" ", 1)[0]);
  const isLoaded = (one: string) =>
    (host.planned(subjectOf(one)) ?? (listed.includes(one) ? "loaded" : "")) === "loaded";
  const own = kernelName(name);
  const module =
    needed.includes(own) || listed.includes(own) || /^install /m.test(steps) ? own : (needed.at(-1) ?? own);
  const parameters = isLoaded(module)
    ? await host.run(sh`${library(source)}show_parameters ${module}`)
    : undefined;
  return {
    module,
    isBuiltIn,
    isLoaded: isBuiltIn || isLoaded(module),
    helpers: [...new Set(needed)].filter((one) => one !== module && !isLoaded(one)),
    parameters: parameters?.stdout.toString().replace(/\n+$/, "") ?? "",
    missing:
      resolved.code === 0 ? undefined : resolved.stderr.toString().trim() || `there is no module ${name}`,
  };
}

type Kernel = Awaited<ReturnType<typeof inspectKernel>>;

function load({ module, helpers, missing }: Kernel, name: string, params: string): PlannedSetting {
  if (missing) throw new TaskFailure(missing);
  return checkedSetting(library(source), {
    subject: subjectOf(module),
    read: sh`show_module ${module}`,
    from: "unloaded",
    to: "loaded",
    caveat: helpers.length > 0 ? `with ${helpers.join(", ")}` : undefined,
    apply: sh`modprobe -- ${name} ${splitWords(params)}`,
    restore: sh`unload_module ${module} ${helpers.toReversed()}`,
    encloses: true,
    predicts: Object.fromEntries(helpers.map((one) => [subjectOf(one), "loaded"])),
  });
}

function unload({ module, isBuiltIn, parameters, missing }: Kernel): PlannedSetting {
  if (isBuiltIn) throw new TaskFailure(`${module} is built into the kernel, and cannot be unloaded`);
  return checkedSetting(library(source), {
    subject: subjectOf(module),
    read: sh`show_module ${module} ${parameters}`,
    from: "loaded",
    to: "unloaded",
    caveat: missing
      ? "its file is gone, so it cannot be loaded again"
      : "a rollback loads it again, without the devices or rules that it held",
    apply: sh`modprobe -r -- ${module}`,
    restore: missing ? undefined : sh`load_module_again ${module} ${parameters}`,
  });
}

export const modprobe = defineModule({
  name: "modprobe",
  summary: "Loads or unloads a kernel module, now and for the next boot.",
  notes:
    "A rollback unloads a module with those that were loaded for it, unless something else uses them by then. " +
    "It loads one again with the parameters that /sys/module showed. Returns name, params and state.",
  example: "modprobe:\n  name: br_netfilter\n  persistent: present",
  fields: {
    name: field("text", "The module.", "a kernel module's name", (value) => {
      const name = typeof value === "number" ? `${value}` : value;
      return typeof name === "string" && /^\w[\w:.-]*$/.test(name) ? name : undefined;
    }),
    state: oneOf(["present", "absent"], "Whether it should be loaded.").default("present"),
    params: text("Its parameters. They are not given to a module that is loaded already.").default(""),
    persistent: oneOf(
      ["disabled", "present", "absent"],
      "Whether /etc/modules-load.d and /etc/modprobe.d should have it; disabled leaves them.",
    ).default("disabled"),
  },
  effect: "changes",
  async inspect({ name, persistent }, { host }) {
    const [kernel, files] = await Promise.all([
      inspectKernel(host, name),
      persistent === "disabled" ? undefined : readBootFiles(host, name),
    ]);
    return { kernel, files };
  },
  plan({ name, state, params, persistent }, { kernel, files }) {
    const isRight = kernel.isLoaded === (state === "present");
    const now = isRight ? [] : [state === "present" ? load(kernel, name, params) : unload(kernel)];
    const atBoot = files
      ? planBootFiles(files, name, params.match(/\S+/g) ?? [], persistent === "present")
      : [];
    return { result: { name, params, state }, changes: [...now, ...atBoot] };
  },
});
