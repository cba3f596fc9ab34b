import type { Incident } from "../incident.ts";
import { PatroniSite } from "./patroni-replica/site.ts";

const NAME = "keycloak-postgres";

const incident: Incident = async () => {
  const site = await PatroniSite.start({ [NAME]: 3 });
  const [leader, [replica]] = [await site.leader(NAME), await site.replicas(NAME)];
  const psql = (pod: string) => `kubectl -n services exec ${pod} -- psql -U postgres -Atc`;
  return {
    lab: site.cluster.lab,
    programs:
      "Kubernetes, Patroni and PostgreSQL are real.\nA StatefulSet stands in for the Postgres operator, and Debian's programs for the Spilo image.",
    async cause() {
      await site.leaveBehind(NAME, replica);
      return `${replica} was held up until its leader had dropped the log that it needs next.`;
    },
    symptom: `export KUBECONFIG=/etc/kubernetes/admin.conf; word=hello-$RANDOM
${psql(leader)} "insert into greetings values ('$word')" && sleep 2 &&
${psql(replica)} "table greetings" | grep -x $word`,
    fix: ["apply", "patroni-replica"],
  };
};

export default incident;
