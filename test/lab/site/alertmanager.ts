import type { LabHost } from "../lab.ts";
import { until } from "../machine/process.ts";

export const alertmanagerPackages = { debian: ["prometheus-alertmanager"] };

const URL = "http://localhost:9093";
const FOLDER = "/var/lib/alertmanager";

/** Starts an Alertmanager that has no Prometheus. Its alerts come from `amtool alert add`. */
export async function startAlertmanager(host: LabHost): Promise<void> {
  await host.sh(`mkdir -p ${FOLDER} /etc/amtool && cd ${FOLDER}
    echo 'alertmanager.url: ${URL}' >/etc/amtool/config.yml
    echo '{ route: { receiver: nobody }, receivers: [{ name: nobody }] }' >alertmanager.yml
    setsid -f prometheus-alertmanager --config.file alertmanager.yml --storage.path . --cluster.listen-address= >log 2>&1`);
  await until(
    async () => (await host.run(`curl -sf ${URL}/-/ready`)).code === 0,
    () => host.read(`${FOLDER}/log`),
  );
}
