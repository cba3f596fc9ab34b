import type { Incident } from "../incident.ts";
import { badRecord, goodRecords, packed } from "./unbound-dns/chart.ts";
import { UnboundSite } from "./unbound-dns/site.ts";

const incident: Incident = async () => {
  // A scheduled job would mend the records before the playbook does.
  const site = await UnboundSite.start({ schedule: "0 0 29 2 *" });
  return {
    lab: site.cluster.lab,
    programs:
      "Kubernetes, its pods and Unbound are real.\n" +
      "The manager, the pods' entry point, the Service, and Kea, SLS and SMD are stand-ins.",
    async cause() {
      await site.setRecords(packed([...goodRecords, badRecord]));
      await site.reload();
      await site.awaitLookup("api-gw-service-nmn.local", false);
      return "A DHCP lease with no name has got into the records, and Unbound does not start on them.";
    },
    symptom: "getent ahostsv4 api-gw-service-nmn.local",
    fix: ["apply", "unbound-dns", "-i", site.inventory],
  };
};

export default incident;
