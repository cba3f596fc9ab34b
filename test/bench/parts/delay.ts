import { stringify } from "yaml";
import { type BenchLab, check } from "../bench-lab.ts";
import { type Figures, median } from "../results.ts";

const PORT = "2223";
const ROUND_TRIP_MS = 50;
const EACH = 15;

/** Two files in turn, as a second edit of one file would be spared its read. */
const fileOf = (index: number) => `/srv/far${index % 2}.conf`;

/** The median milliseconds from one task's end to the next, for reads and for edits. */
async function timePerTask(bench: BenchLab, roundTrip: number): Promise<{ read: number; edit: number }> {
  const { operator } = bench.lab;
  const host = bench.lab.host("node001");
  const times = (task: (index: number) => object) => Array.from({ length: EACH }, (_, index) => task(index));
  const tasks = [
    ...times(() => ({ command: "uname -n", changed_when: false })),
    ...times((index) => ({ lineinfile: { path: fileOf(index), regexp: "^turn", line: `turn ${index}` } })),
  ];
  await operator.write("/root/far.yaml", stringify([{ hosts: "all", gather_facts: false, tasks }]));
  const route = `ansible_host=127.0.0.1 ansible_port=${PORT} ansible_ssh_common_args=-oHostKeyAlias=${host.name}`;
  await operator.write("/root/far.ini", `${host.name} ${route}\n`);
  for (const index of [0, 1]) await host.write(fileOf(index), "turn none\n");

  const { finished } = await bench.withServer("relay", [PORT, host.address, String(roundTrip)], () =>
    bench.apply(["/root/far.yaml", "-i", "/root/far.ini"], tasks.length),
  );
  const edits = finished.filter(({ status }) => status === "changed").length;
  const left = await host.read(fileOf(EACH - 1));
  check(edits === EACH && left === `turn ${EACH - 1}\n`, `${edits} edits were made, and left: ${left}`);

  const ends = finished.map(({ at }) => Date.parse(at));
  const typical = (some: number[]) => median(some.slice(1).map((end, index) => end - (some[index] ?? end)));
  return { read: typical(ends.slice(0, EACH)), edit: typical(ends.slice(EACH)) };
}

/** What the delay adds to a task, in round trips. */
export async function delay(bench: BenchLab): Promise<Figures["delay"]> {
  const near = await timePerTask(bench, 0);
  const far = await timePerTask(bench, ROUND_TRIP_MS);
  const trips = (kind: "read" | "edit") => (far[kind] - near[kind]) / ROUND_TRIP_MS;
  return { milliseconds: ROUND_TRIP_MS, read: trips("read"), edit: trips("edit") };
}
