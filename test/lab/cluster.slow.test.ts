import { expect, test } from "vitest";
import { type LabCluster, startCluster } from "./cluster/start.ts";

let cluster: LabCluster;

async function kubectl(words: string, ...items: object[]): Promise<string> {
  const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  const { code, stdout, stderr } = await cluster.kubectl(words.split(" "), { input });
  expect(code, `kubectl ${words}: ${stderr}`).toBe(0);
  return stdout.trim();
}

const version = "1.34";

test("without pods, every host reaches an API server on which nothing runs", async () => {
  cluster = await startCluster({ nodes: 1, hosts: ["extra"], files: { "/etc/mark": "here" } });
  try {
    for (const on of [cluster.lab.operator, cluster.master, ...cluster.nodes]) {
      const versions = JSON.parse((await cluster.kubectl(["version", "-o", "json"], { on })).stdout);
      const wanted = { gitVersion: expect.stringContaining(`v${version}.`) };
      expect(versions).toMatchObject({ clientVersion: wanted, serverVersion: wanted });
    }
    expect(await cluster.lab.host("extra").read("/etc/mark")).toBe("here");
    expect(await kubectl("get nodes -o name")).toBe("node/ncn-w001");
    await kubectl("run idle --image=none");
    expect(await kubectl("get pod idle -o jsonpath={.status.phase}")).toBe("Pending");
  } finally {
    await cluster.lab.stop();
  }
});
