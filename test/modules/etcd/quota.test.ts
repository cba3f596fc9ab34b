import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { sh } from "../../../src/base/shell.ts";
import { withFunctions } from "../../../src/modules/etcd/etcdctl.ts";

test.each([
  ["whole", "2.147483648e+09\n# HELP next\n", "2.147483648e+09\n"],
  ["cut in the quota", "2.14", ""],
  ["cut before curl's status", "2.14 200\n", ""],
])("the quota in metrics that are %s", (_, rest, quota) => {
  const input = `etcd_server_has_leader 1\netcd_server_quota_backend_bytes ${rest}`;
  const { text } = withFunctions(sh`quota_in`);
  expect(spawnSync("sh", ["-c", text], { input, encoding: "utf8" }).stdout).toBe(quota);
});
