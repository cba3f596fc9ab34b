import { sh } from "../../base/shell.ts";
import type { PlannedSetting } from "../../changes/setting/change.ts";
import type { HostReader } from "../../host/reader.ts";
import { library } from "../../host/shell.ts";
import source from "./links.sh?raw";
import { fileNameOf, systemctlOutput, unitSubject } from "./systemctl.ts";
import { readUnitFiles } from "./unit-files.ts";

const FUNCTIONS = library(source);

/** Each is `on` if `systemctl is-enabled` prints that word. */
const SETTINGS = {
  boot: { suffix: "at boot", on: ["enabled", "enable"], off: ["disabled", "disable"] },
  mask: { suffix: "mask", on: ["masked", "mask"], off: ["unmasked", "unmask"] },
} as const;

export type LinkSetting = keyof typeof SETTINGS;

/** The links of a unit and of those that are enabled with it. */
export interface Links {
  units: string[];
  listing: string;
}

const subjectOf = (setting: LinkSetting, name: string) => `${unitSubject(name)} ${SETTINGS[setting].suffix}`;

/** A mask that lasts until the next boot is neither a lasting mask nor none. */
export function isAsWanted(
  host: HostReader,
  setting: LinkSetting,
  name: string,
  fileState: string,
  wanted: boolean,
): boolean {
  const now = host.planned(subjectOf(setting, name)) ?? fileState;
  return wanted === (now === SETTINGS[setting].on[0]) && !(setting === "mask" && now === "masked-runtime");
}

export async function readLinks(host: HostReader, names: string[]): Promise<Links> {
  const found = new Set(names.map(fileNameOf));
  for (const unit of found)
    for (const other of (await readUnitFiles(host, unit))("Install", "Also")) found.add(other);
  const units = [...found];
  const output = await host.run(sh`${FUNCTIONS}unit_links ${units}`);
  return { units, listing: systemctlOutput(output, `read the links of ${names[0]}`).trim() };
}

/** Enables, disables, masks or unmasks a unit. The undo puts back the very links that it had. */
export function planLinks(name: string, setting: LinkSetting, wanted: boolean, links: Links): PlannedSetting {
  const { on, off } = SETTINGS[setting];
  const [[to, verb], [from, opposite]] = wanted ? [on, off] : [off, on];
  const look = sh`now=$(unit_links ${links.units})`;
  // `is-enabled` does not tell whether a masked unit, or one that is enabled through others, has its links.
  const unknown = setting === "boot" ? sh`masked*|indirect) value=${to} ;;` : [];
  const read = sh`${FUNCTIONS}${look} || exit
[ "$now" != ${links.listing} ] || exec echo ${from}
case $(systemctl is-enabled -- ${name}) in ${on[0]}) value=${on[0]} ;; ${unknown} *) value=${off[0]} ;; esac
[ $value = ${to} ] && echo ${to} || echo "$value$(link_changes ${links.listing} "$now")"`;
  // systemctl also keeps the links of an init script of the same name.
  const restore = sh`${FUNCTIONS}[ ! -e /etc/init.d/${name.replace(/\.service$/, "")} ] || systemctl ${opposite} -- ${name}
${look} && set_links ${links.listing} "$now" && systemctl daemon-reload`;
  const apply = sh`systemctl ${verb} -- ${name}`;
  return {
    kind: "setting",
    subject: subjectOf(setting, name),
    ...{ from, to, read, restore },
    apply:
      verb === "unmask" && links.listing.includes("/run/systemd/")
        ? sh`${apply} && systemctl --runtime unmask -- ${name}`
        : apply,
    // `restore` has systemd load the unit files, which may not all be back by then.
    reload: sh`systemctl daemon-reload`,
  };
}
