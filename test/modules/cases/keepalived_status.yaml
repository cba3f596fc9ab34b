cases:
  reads an included file, and finds that nobody answers:
    given: |
      echo 'include *.inc' > keepalived.conf
      printf 'vrrp_instance a {\n interface eth0\n virtual_ipaddress {\n  10.252.9.8/16\n }\n}' > a.inc
    task: { keepalived_status: { config: /case/keepalived.conf, connect: true } }
    returns:
      - r.keepalived == 'missing'
      - "r.addresses | map(attribute='address') | list == ['10.252.9.8']"
      - "[r.addresses[0].held, r.addresses[0].answer] == [false, 'none']"
