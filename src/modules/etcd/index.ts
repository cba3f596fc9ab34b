import type { Module } from "../module.ts";
import { etcdDefrag } from "./defrag.ts";
import { etcdReplace } from "./replace.ts";
import { etcdStatus } from "./status.ts";

export const etcdModules: Module[] = [etcdStatus, etcdDefrag, etcdReplace];
