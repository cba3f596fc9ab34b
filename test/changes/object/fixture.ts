import { expect } from "vitest";
import type { LabCluster } from "../../lab/cluster/start.ts";

/** Playbooks and kubectl on one namespace of a lab's cluster. */
export class Namespace {
  private static count = 0;
  readonly name = `test-${++Namespace.count}`;
  readonly state = `/root/state-${this.name}`;

  private constructor(readonly cluster: LabCluster) {}

  static async create(cluster: LabCluster, ...objects: object[]): Promise<Namespace> {
    const created = new Namespace(cluster);
    await created.put({ apiVersion: "v1", kind: "Namespace", metadata: { name: created.name } }, ...objects);
    return created;
  }

  async kubectl(words: string, input?: unknown): Promise<string> {
    const { code, stdout, stderr } = await this.cluster.kubectl(["-n", this.name, ...words.split(" ")], {
      input: JSON.stringify(input),
    });
    expect(code, stderr).toBe(0);
    return stdout;
  }

  put(...items: object[]) {
    return this.kubectl("create --validate=false -f -", { apiVersion: "v1", kind: "List", items });
  }

  patch(object: string, patch: object) {
    return this.kubectl(`patch ${object} -p ${JSON.stringify(patch)}`);
  }

  /** Undefined if it is not there. */
  async get(object: string) {
    const text = await this.kubectl(`get ${object} -o json --ignore-not-found`);
    return text === "" ? undefined : JSON.parse(text);
  }

  /** Writes a playbook, in which `ns` is the namespace, and gives the arguments that apply it. */
  async playbook(tasks: object[], { on = this.cluster.master.name, ...play } = {}): Promise<string[]> {
    const file = `/root/${this.name}-${on}.yaml`;
    await this.cluster.lab.operator.write(
      file,
      JSON.stringify([{ hosts: "all", vars: { ns: this.name }, ...play, tasks }]),
    );
    return ["apply", file, "-i", `${on},`];
  }

  get env() {
    return { env: { RUNBOOK_STATE_DIR: this.state } };
  }

  /** Gives all that it printed. */
  async runbook(args: string[], exitCode = 0): Promise<string> {
    const { code, stdout, stderr } = await this.cluster.lab.runbook([...args, "--yes"], this.env);
    expect(code, stdout + stderr).toBe(exitCode);
    return stdout + stderr;
  }

  async apply(tasks: object[], exitCode = 0, ...flags: string[]): Promise<string> {
    return this.runbook([...(await this.playbook(tasks)), ...flags], exitCode);
  }

  rollback(exitCode = 0, ...flags: string[]): Promise<string> {
    return this.runbook(["rollback", ...flags], exitCode);
  }
}

export const namespace = "{{ ns }}";

export const configMap = (name: string, data: object) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name },
  data,
});

export const setData = (name: string, data: object) => ({
  k8s: { kind: "ConfigMap", namespace, name, definition: { data } },
});

export function deployment(name: string, container: object, replicas = 1, spec = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, ...container }], ...spec } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name },
    spec: { replicas, selector: { matchLabels: labels }, template },
  };
}
