import type { Module } from "../module.ts";
import { amphoraListener } from "./amphora-listener.ts";
import { criPod } from "./cri-pod.ts";
import { dnsLookup } from "./dns-lookup.ts";
import { idleConnection } from "./idle-connection.ts";
import { octaviaListener } from "./octavia-listener.ts";

/** The modules for OpenShift's balancers: Octavia in a cloud, and a static pod on bare metal. */
export const openshiftModules: Module[] = [
  octaviaListener,
  amphoraListener,
  idleConnection,
  criPod,
  dnsLookup,
];
