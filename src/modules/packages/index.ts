import { apt } from "./apt.ts";
import { dnf } from "./dnf.ts";
import { dpkgSelections } from "./dpkg-selections.ts";
import { aptKey } from "./keys/apt-key.ts";
import { rpmKey } from "./keys/rpm-key.ts";
import { anyPackage } from "./package.ts";
import { packageFacts } from "./package-facts.ts";
import { aptRepository } from "./repositories/apt-repository.ts";
import { yumRepository } from "./repositories/yum-repository.ts";
import { zypperRepository } from "./repositories/zypper-repository.ts";
import { zypper } from "./zypper.ts";

export const packageModules = [
  ...[anyPackage, packageFacts, apt, dnf, zypper],
  ...[aptKey, aptRepository, dpkgSelections, rpmKey, yumRepository, zypperRepository],
];
