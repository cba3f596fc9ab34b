cluster: true
cases:
  tells that there is no Patroni:
    task: { patroni_status: { namespace: "{{ ns }}" } }
    returns: [not r.present, r.healthy, "r.clusters == []"]
