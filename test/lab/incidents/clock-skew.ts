import type { Incident } from "../incident.ts";
import { setClock, startClocks } from "./clock-skew/site.ts";

const incident: Incident = async () => {
  const lab = await startClocks();
  return {
    lab,
    programs:
      "sshd, systemd and chrony are real; chronyd runs with -x, and never sets the machine's clock.\n" +
      "faketime stands in for a wrong clock, and a wrapper of `chronyc makestep` for the step.",
    async cause() {
      for (const name of ["ncn-m002", "ncn-w001"]) await lab.host(name).sh("systemctl stop chronyd");
      await setClock(lab.host("ncn-w001"), "+90");
      return "chronyd is stopped on the time server, ncn-m002, and on ncn-w001, whose clock is 90 seconds ahead.";
    },
    symptom: "ssh ncn-w001 chronyc -n waitsync 1 0.05",
    fix: ["apply", "clock-skew", "-e", "allow_step=true"],
  };
};

export default incident;
