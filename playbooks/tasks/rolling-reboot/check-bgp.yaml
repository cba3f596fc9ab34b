# Sets bgp, whose stdout is "none" on a site without CSM's test. Takes tries.
- name: Check that the switches' BGP sessions are established
  probe: |
    export GOSS_BASE=/opt/cray/tests/install/ncn
    test=$GOSS_BASE/tests/goss-switch-bgp-neighbor-aruba-or-mellanox.yaml
    [ -e $test ] || { echo none; exit; }
    timeout 240 goss -g $test --vars=$GOSS_BASE/vars/variables-ncn.yaml validate
  delegate_to: "{{ via[0] }}"
  register: bgp
  retries: "{{ tries }}"
  delay: 10
  when: "'bgp' not in skip_gates"
