import type { Packages } from "../cache/layers.ts";
import type { Files } from "../machine/disk.ts";
import { gatewayAddress, type Identity, virtualAddress } from "../network.ts";

export const keepalivedPackages: Packages = { debian: ["keepalived"] };

/**
 * With priority 255, the first master takes the address as soon as it starts. The others wait for 10 s of
 * silence, so that a busy machine does not pass for a lost master.
 */
export const keepalivedFiles = (self: Identity, masters: Identity[]): Files => ({
  "/etc/keepalived/keepalived.conf": `vrrp_instance kubeapi {
  state ${self === masters[0] ? "MASTER" : "BACKUP"}
  interface eth0
  virtual_router_id 51
  priority ${self === masters[0] ? 255 : 200 - 10 * masters.indexOf(self)}
  advert_int 1
  down_timer_adverts 10
  virtual_ipaddress {
    ${virtualAddress}/16
  }
}
`,
});

/** As on CSM, the storage nodes are equals, and one whose HAProxy is dead loses priority. */
export const gatewayKeepalivedFiles: Files = {
  "/etc/keepalived/keepalived.conf": `! The gateways' address
vrrp_script haproxy_runs {
  script "/usr/bin/pgrep -x haproxy"
  interval 2
  weight -20
}
include conf.d/*.conf
`,
  "/etc/keepalived/conf.d/rgw.conf": `vrrp_instance rgw {
  state BACKUP
  priority 90
  interface eth0
  virtual_router_id 52
  advert_int 1
  authentication {
    auth_type PASS
    auth_pass gateways
  }
  virtual_ipaddress {
    ${gatewayAddress}/16 dev eth0
  }
  track_script {
    haproxy_runs
  }
}
`,
};
