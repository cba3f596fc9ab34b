import { didYouMean } from "../../../base/errors/suggest.ts";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { Dict } from "../../../base/values/value.ts";
import { Api, ApiError, objectIn } from "../../../changes/object/api.ts";
import { at, listAt, textAt } from "../../../changes/object/json.ts";
import { type Collection, groupPath, keyOf, labelOf, type Ref } from "../../../changes/object/metadata.ts";
import type { Patience } from "../../../changes/object/wait.ts";
import { text, textList } from "../../fields.ts";
import type { Context } from "../../module.ts";
import { type ClusterArgs, clientFor } from "./client.ts";

export const nameFields = {
  api_version: text("The kind's API group and version. The group may be left out.")
    .alias("api", "version")
    .default("v1"),
  kind: text("The kind, such as `Deployment`, or a name that kubectl knows it by."),
  name: text("The object's name."),
  namespace: text("Its namespace.").optional(),
};

export const labelSelectors = textList(
  "Conditions on labels, such as `app=web`, which must all hold.",
).default([]);

/** A kind of object, as the server lists it. */
export interface Kind extends Omit<Collection, "namespace"> {
  isNamespaced: boolean;
}

/** One task's view of a cluster. */
export class Cluster {
  private readonly groups = new Map<string, Promise<Dict | undefined>>();

  constructor(
    readonly api: Api,
    readonly context: Context,
  ) {}

  /** Undefined if the server has no such kind. As in Ansible, a version with no group may be that of any. */
  async findKind(apiVersion: string, name: string): Promise<Kind | undefined> {
    const exact = await this.kindIn(apiVersion, name);
    if (exact || apiVersion.includes("/")) return exact;
    const found: Kind[] = [];
    for (const group of await this.groupsWith(name))
      found.push(...[(await this.kindIn(`${group}/${apiVersion}`, name)) ?? []].flat());
    if (found.length <= 1) return found[0];
    const versions = found.map((one) => one.apiVersion).join(" and ");
    throw new TaskFailure(`there is a kind ${name} in ${versions}; give one as api_version`);
  }

  /** kubectl fails if one API is down, as the metrics' often is, but still lists the others. */
  private async groupsWith(name: string): Promise<string[]> {
    const text = await this.api.text(sh`kube api-resources --no-headers || echo partial`, "list the kinds");
    const groups = text.split("\n").flatMap((line) => {
      const words = line.toLowerCase().split(/[\s,]+/);
      const [, group] = /\s(\S+)\/\S+\s+(?:true|false)\s/.exec(line) ?? [];
      return group && words.includes(name.toLowerCase()) ? group : [];
    });
    if (groups.length > 0 || !text.endsWith("partial\n")) return groups;
    throw new TaskFailure(
      `not all of the cluster's APIs answer, so give the group of ${name} in api_version`,
    );
  }

  private async kindIn(apiVersion: string, name: string): Promise<Kind | undefined> {
    const namesOf = (one: Dict) => [
      ...["kind", "name", "singularName"].map((key) => one.get(key)),
      ...listAt(one, "shortNames"),
    ];
    const found = (await this.kindsOf(apiVersion)).find((one) =>
      namesOf(one).some((known) => String(known).toLowerCase() === name.toLowerCase()),
    );
    const [kind = "", plural = ""] = [textAt(found, "kind"), textAt(found, "name")];
    return found && { apiVersion, kind, plural, isNamespaced: at(found, "namespaced") === true };
  }

  async kind(apiVersion: string, name: string): Promise<Kind> {
    const found = await this.findKind(apiVersion, name);
    if (found) return found;
    throw new TaskFailure(await this.noSuchKind(apiVersion, name));
  }

  async noSuchKind(apiVersion: string, name: string): Promise<string> {
    const kinds = (await this.kindsOf(apiVersion)).flatMap((one) => textAt(one, "kind") ?? []);
    const hint = didYouMean(name, kinds) ?? "`kubectl api-resources` gives each kind's api_version";
    return `the cluster has no kind ${name} in ${apiVersion}; ${hint}`;
  }

  /** Whether an earlier task of this dry run would change the object. */
  isPlanned(ref: Ref): boolean {
    return this.context.host.planned(keyOf(ref)) !== undefined;
  }

  /** In a dry run, as the earlier tasks would leave it. */
  async get(ref: Ref): Promise<Dict | undefined> {
    const planned = this.context.host.planned(keyOf(ref));
    return planned === undefined ? this.api.get(ref) : objectIn(planned);
  }

  async existing(ref: Ref): Promise<Dict> {
    const object = await this.get(ref);
    if (!object) throw new TaskFailure(`there is no ${labelOf(ref)}`);
    return object;
  }

  patience(seconds: number, pause?: number): Patience {
    const { dryRun, wait, watch } = this.context;
    return { seconds, pause, now: watch.now, wait: dryRun ? wait : watch.wait };
  }

  private async kindsOf(apiVersion: string): Promise<Dict[]> {
    const group =
      this.groups.get(apiVersion) ?? this.api.read(groupPath(apiVersion), `the kinds of ${apiVersion}`);
    this.groups.set(apiVersion, group);
    return listAt(await group, "resources").flatMap((one) =>
      one instanceof Map && !textAt(one, "name")?.includes("/") ? [one] : [],
    );
  }
}

/** Nothing is changed in a namespace that the task does not name. */
export function within({ isNamespaced, ...kind }: Kind, namespace: string | undefined): Collection {
  if (isNamespaced && !namespace) throw new TaskFailure(`a ${kind.kind} needs a namespace`);
  return isNamespaced ? { ...kind, namespace } : kind;
}

const MOST_LOOKS = 5;
const RACES = ["Conflict", "AlreadyExists", "NotFound"];

/** `work` begins again if an object changes, comes or goes between its reading and its dry run. */
export async function withCluster<T>(
  args: ClusterArgs,
  context: Context,
  work: (cluster: Cluster) => Promise<T>,
): Promise<T> {
  const api = new Api((command) => context.host.run(command), await clientFor(context.host, args));
  const cluster = new Cluster(api, context);
  for (let looks = 1; ; looks++) {
    try {
      return await work(cluster);
    } catch (error) {
      if (!(error instanceof ApiError && RACES.includes(error.reason ?? "")) || looks === MOST_LOOKS)
        throw error;
    }
  }
}
