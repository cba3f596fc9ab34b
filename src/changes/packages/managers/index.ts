import type { PackagesChange } from "../change.ts";
import { apt } from "./apt.ts";
import { dnf } from "./dnf.ts";
import type { Manager } from "./manager.ts";
import { zypper } from "./zypper.ts";

export type ManagerName = PackagesChange["manager"];

export const MANAGERS: Record<ManagerName, Manager> = { apt, dnf, zypper };
