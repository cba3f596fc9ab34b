cases:
  asks before a step:
    task:
      clock_compare:
        clocks:
          - { host: "{{ inventory_hostname }}", names: [], lead: [0, 0], state: running, unit: chronyd.service,
              config_error: null, servers: [ntp], source: ntp, local: false, behind: -60, steps_above: null,
              answers: null, start_step: null }
    returns: ["r.remedy == 'step'", "'back by 1m' in r.question"]
