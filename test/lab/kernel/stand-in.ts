import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { LabHost } from "../lab.ts";

export const LOADED_MODULES = "/opt/kernel/loaded";

const read = (name: string) => readFileSync(join(import.meta.dirname, name));

/**
 * On a host with kmod: indexes the modules `demo-a` and `demo-b`, which need `helper`, and the built-in `inbuilt`.
 * The stand-in that loads them comes first in PATH.
 */
export async function installKernelStandIn(host: LabHost): Promise<void> {
  await host.sh("mkdir -p /opt/kernel /etc/modprobe.d /etc/modules-load.d /usr/lib/modprobe.d");
  await host.write("/opt/kernel/stand-in", read("stand-in.sh"), 0o755);
  await host.write("/opt/kernel/sitecustomize.py", read("sitecustomize.py"));
  await host.sh(`: >${LOADED_MODULES}
    for name in modprobe rmmod lsmod; do ln -s /opt/kernel/stand-in /usr/local/sbin/$name; done
    printf 'softdep demo_%s pre: helper\\n' a b >/usr/lib/modprobe.d/demo.conf
    echo 'alias other-name demo_b' >>/usr/lib/modprobe.d/demo.conf
    mkdir -p /lib/modules/$(uname -r)/kernel; cd /lib/modules/$(uname -r)
    for name in demo-a demo-b helper; do cp /bin/true kernel/$name.ko; done
    echo kernel/inbuilt.ko >modules.builtin; touch modules.order modules.builtin.modinfo; /usr/sbin/depmod`);
}
