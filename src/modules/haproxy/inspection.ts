import { TaskFailure } from "../../base/errors/task-failure.ts";
import type { HostReader } from "../../host/reader.ts";
import { connect } from "../network/connect.ts";
import { entranceOf, parseApiAddress, type Wanted } from "./config/proxies.ts";
import { type Connections, localAddresses, readConnections, total } from "./connections.ts";
import { type Counters, configuredMaxconn, countedRows, globalWithMaxconn } from "./counters.ts";
import {
  type Balancer,
  type Control,
  controlOf,
  findBalancer,
  type OpenSocket,
  type Overrides,
  openSockets,
} from "./discovery.ts";
import { ask } from "./socket.ts";
import { cell, parseStatRows, type StatRow } from "./stat-rows.ts";

/** Besides two for each connection, HAProxy keeps files open for listeners, checks, logs and threads. */
export const OTHER_FILES = 500;

async function askCounters(host: HostReader, socket: OpenSocket): Promise<Counters> {
  const stat = await ask(host, socket, "show stat");
  const figure = (name: string) => Number(new RegExp(`^${name}: (\\d+)`, "m").exec(socket.info)?.[1]);
  return { rows: parseStatRows(stat), clients: figure("CurrConns"), maxconn: figure("Maxconn") };
}

/** A server that is checked and takes no connection is one that HAProxy has found down. */
async function withStatus(host: HostReader, row: StatRow): Promise<StatRow> {
  if (row.status !== "UP?" || cell(row, "scur") > 0) return row;
  const { host: address, port } = parseApiAddress(String(row.addr));
  return (await connect(host, { address, port, seconds: 2 })) ? row : { ...row, status: "DOWN" };
}

async function countCounters(
  host: HostReader,
  balancer: Balancer,
  control: Control,
  held: Connections[],
): Promise<Counters> {
  const { instance, sections, proxies, names } = balancer;
  const global = globalWithMaxconn(sections);
  // With no limit set, HAProxy takes as many connections as its open files allow.
  const byFiles = Math.floor(
    Math.max(control.openFiles.soft - OTHER_FILES, control.openFiles.soft * 0.9) / 2,
  );
  const maxconn = instance.maxconn ?? (global && configuredMaxconn(global)) ?? byFiles;
  const rows = await Promise.all(
    countedRows(proxies, held, names, maxconn).map((row) => withStatus(host, row)),
  );
  return { rows, maxconn, clients: total(held.filter(({ kind }) => kind === "in")) };
}

/** Finds the API's HAProxy and reads what it carries. Undefined if the host has none. */
export async function inspectBalancer(host: HostReader, wanted: Wanted, overrides: Overrides) {
  const balancer = await findBalancer(host, wanted, overrides);
  if (!balancer) return undefined;
  const { instance } = balancer;
  if (instance.worker.stopped) {
    const { pid } = instance.worker;
    throw new TaskFailure(
      `HAProxy's worker, PID ${pid}, is stopped and serves nobody. To let it go on: kill -CONT ${pid}`,
    );
  }
  const [{ open, refusals }, control, connections, local] = await Promise.all([
    openSockets(host, balancer, overrides),
    controlOf(host, balancer, overrides),
    readConnections(host, instance.workerPids),
    localAddresses(host),
  ]);
  const [socket] = open;
  if (!socket && !connections) {
    const why = refusals[0] ?? "HAProxy has no socket";
    throw new TaskFailure(`${why}; and counting its connections takes root and awk, so it needs -b`);
  }
  const current = connections?.filter(({ pid }) => pid === instance.worker.pid) ?? [];
  const counters = await (socket
    ? askCounters(host, socket)
    : countCounters(host, balancer, control, current));
  const { server, addresses } = entranceOf(balancer.proxies, wanted.api, balancer.names);
  const hasAddress = addresses.length === 0 || addresses.some((address) => local.includes(address));
  return { balancer, open, refusals, control, connections, current, counters, hasAddress, server };
}

export type Inspection = NonNullable<Awaited<ReturnType<typeof inspectBalancer>>>;
