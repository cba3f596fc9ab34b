import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { Planned } from "../../../changes/change.ts";
import type { HostReader } from "../../../host/reader.ts";
import { type ArgsOf, flag, oneOf, text } from "../../fields.ts";
import { type Edit, openPlainly, planLines } from "../../files/common/edit.ts";
import { missingParents, newFolders, pathField, removal } from "../../files/common/paths.ts";
import { defineModule, type Plan } from "../../module.ts";
import { mountAt, mountsAt, remount, unmount } from "./changes.ts";
import { type FstabEntry, inFstab, isLineFor, parseLine, withEntry, withoutLastSlash } from "./fstab.ts";
import { emptyFolder, findPlace, imageOf, isOtherSource, listedSource } from "./inspect.ts";

const fields = {
  path: pathField("The mount point.").alias("name"),
  state: oneOf(
    ["mounted", "ephemeral", "present", "remounted", "unmounted", "absent", "absent_from_fstab"],
    "mounted and absent are about fstab, the mount and its folder; present and absent_from_fstab only about fstab; the others only about the mount.",
  ),
  src: pathField("What is mounted.").optional(),
  fstype: text("Its type.").optional(),
  opts: text("Its options.").default("defaults"),
  opts_no_log: flag("Hide the options, which hold a secret.").default(false),
  boot: flag("false adds noauto.").default(true),
  dump: text("The fifth field of fstab.").default("0"),
  passno: text("The sixth field of fstab.").default("0"),
  fstab: pathField("The file.").default("/etc/fstab"),
  backup: flag("Also keep the old fstab beside it, under a name with the time.").default(false),
};

type Args = ArgsOf<typeof fields>;

const optsOf = ({ opts, boot }: Args) =>
  boot || opts.split(",").includes("noauto") ? opts : `${opts},noauto`;

function entryOf(args: Args): FstabEntry {
  const { path: name, src, fstype, dump, passno, state } = args;
  if (!src || !fstype) throw new TaskFailure(`state: ${state} needs "src" and "fstype"`);
  if (!args.opts || !/^\d+ \d+$/.test(`${dump} ${passno}`))
    throw new TaskFailure("opts must not be empty, and dump and passno must be numbers");
  return { name, src, fstype, opts: optsOf(args), dump, passno };
}

function planFstab(args: Args, fstab: Edit): Plan {
  const { path, src, state } = args;
  const edit = (lines: string[]) => {
    if (state === "mounted" || state === "present") return withEntry(lines, entryOf(args));
    return state.startsWith("absent") ? lines.filter((line) => !isLineFor(line, path, src)) : lines;
  };
  const name = inFstab(withoutLastSlash(path));
  const isSwap = !path.startsWith("/") && src !== undefined;
  return planLines(
    fstab,
    edit,
    isSwap ? { by: "word", names: [inFstab(src)] } : { by: "second word", names: [name, `${name}/`] },
  );
}

async function planMounting(args: Args, host: HostReader, isEdited: boolean): Promise<Planned[]> {
  const entry = entryOf(args);
  const { src, fstype, opts } = entry;
  const { folder, ...place } = await findPlace(host, args.path);
  const top = mountsAt(place).at(-1);
  if (!top) {
    const folders = folder?.type === "absent" ? [...(await missingParents(host, folder)), folder] : [];
    return [...newFolders(folders), mountAt(place, entry, await listedSource(host, src, fstype, opts))];
  }
  if (await isOtherSource(host, top, src, fstype, opts))
    throw new TaskFailure(
      `${place.point} has another mount, of ${top.source}; take it away first, with state: unmounted`,
    );
  if (!isEdited && args.state === "mounted") return [];
  return [remount(top, opts, sh`mount -o ${`remount,${opts}`} -- ${src} ${place.point}`)];
}

async function planRemounting(
  args: Args,
  host: HostReader,
  line: FstabEntry | undefined,
): Promise<Planned[]> {
  const place = await findPlace(host, args.path);
  const top = mountsAt(place).at(-1);
  const opts = optsOf(args);
  if (!top && line && opts === "defaults") return [mountAt(place, line)];
  if (!top) throw new TaskFailure(`nothing is mounted at ${place.point}`);
  const command = sh`mount -o ${opts === "defaults" ? "remount" : `remount,${opts}`} ${line ? ["-T", args.fstab] : []} -- ${place.point}`;
  return [remount(top, opts, command, line ? `${line.opts},${opts}` : opts)];
}

async function planUnmounting(
  args: Args,
  host: HostReader,
  line: FstabEntry | undefined,
): Promise<Planned[]> {
  if (!args.path.startsWith("/")) return [];
  const place = await findPlace(host, args.path);
  const top = mountsAt(place).at(-1);
  const unmounts = top ? [unmount(place, top, line, await imageOf(host, top))] : [];
  if (args.state === "unmounted") return unmounts;
  if (mountsAt(place).length > 1)
    throw new TaskFailure(
      `${place.point} has several mounts; take the upper ones away first, with state: unmounted`,
    );
  const folder = await emptyFolder(host, place.point, top);
  // It is empty, and a survey would find it still mounted.
  return [...unmounts, ...(folder.type === "absent" ? [] : [{ ...removal(folder), survey: {} }])];
}

/** What goes with the edit of fstab. As in Ansible, `absent` does nothing where fstab has no line. */
async function planMount(args: Args, host: HostReader, fstab: Edit, isEdited: boolean): Promise<Planned[]> {
  const { state, path, src } = args;
  const written = `${fstab.before.content ?? ""}`.split("\n").findLast((one) => isLineFor(one, path, src));
  const line = parseLine(written ?? "");
  if (state === "unmounted" || (state === "absent" && isEdited)) return planUnmounting(args, host, line);
  if (state !== "mounted" && state !== "ephemeral" && state !== "remounted") return [];
  if (!path.startsWith("/")) throw new TaskFailure(`state: ${state} needs an absolute path`);
  return state === "remounted" ? planRemounting(args, host, line) : planMounting(args, host, isEdited);
}

export const mount = defineModule({
  name: "mount",
  summary: "Mounts or unmounts a file system, and keeps its line in fstab.",
  notes:
    "It does not look into what is mounted, so it can unmount a dead NFS mount. A rollback mounts again with the options " +
    "that the kernel listed, and keeps the lines that others have put in fstab since. An unmounted tmpfs cannot come back, " +
    "and the plan says so. Returns the fields of the line.",
  example: "mount:\n  path: /srv/share\n  src: nfs1:/share\n  fstype: nfs\n  state: mounted",
  fields,
  effect: "changes",
  async inspect(args, { host }) {
    const fstab = await openPlainly(host, args.fstab, args.backup);
    const { result, changes: edits = [] } = planFstab(args, fstab);
    return {
      backup: result.backup_file,
      edits,
      mounting: await planMount(args, host, fstab, edits.length > 0),
    };
  },
  plan(args, { backup, edits, mounting }) {
    const { path: name, src, fstype, dump, passno, fstab, boot, opts, opts_no_log: isSecret } = args;
    const shown = isSecret ? "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER" : optsOf(args);
    return {
      result: {
        name,
        src,
        fstype,
        opts: shown,
        dump,
        passno,
        fstab,
        boot: boot ? "yes" : "no",
        backup_file: backup ?? "",
      },
      // The mount goes first, so that a line which does not work never reaches fstab.
      changes: [...mounting, ...edits],
      credentials: isSecret ? [opts] : (opts.match(/(?<=^|,)(password2?|pass|secret)=[^,]+/g) ?? []),
    };
  },
});
