const HOME = "/srv/queue";
const [SETTINGS, NOTICE, STAGED] = ["queue.conf", "maintenance", ".new"].map((name) => `${HOME}/${name}`);

/**
 * The floor's commands for `playbooks/repair.yaml`. An edit is backed up, synced and renamed into place, and
 * nothing is checked. Each command prints one line.
 */
export function repairByHand(ticket: string): string[] {
  const backups = `/var/tmp/${ticket}`;
  const write = (path: string, text: string, alsoSynced = "") =>
    `printf '${text}' >${STAGED} && sync ${STAGED} ${alsoSynced} && mv ${STAGED} ${path} && sync ${HOME} && echo`;
  const edit = (number: number, text: string) =>
    `cp -p ${SETTINGS} ${backups}/${number} && ${write(SETTINGS, `ticket ${ticket}\\n${text}`, `${backups}/${number} ${backups}`)}`;
  const silent = (command: string) => `${command} >/dev/null && echo`;
  return [
    "machine=$(uname -m) && echo",
    "ps -e | grep -c sshd",
    silent("df -Pk /srv"),
    `stat -c %a ${HOME}`,
    `mkdir ${backups} && ${write(NOTICE, ticket)}`,
    silent(`cat ${NOTICE}`),
    edit(1, "pool 20\\npatience 30\\n"),
    silent(`stat ${SETTINGS} >/dev/null && sha1sum ${SETTINGS}`),
    edit(2, "pool 200\\npatience 30\\n"),
    edit(3, "pool 200\\npatience 300\\n"),
    silent(`cat ${SETTINGS}`),
    edit(4, `pool 200\\npatience 300\\narchitecture '"$machine"'\\n`),
    `grep -cx "pool 200" ${SETTINGS}`,
    "cat /proc/uptime",
    "date -u",
    `mv ${NOTICE} ${backups}/5 && echo`,
    silent(`cat ${SETTINGS}`),
  ];
}
