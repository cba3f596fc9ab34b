# Takes stuck, the nodes that detect found. Sets proofs, which maps each that is proven off to its proof, and refusals.
# A proof holds for good for a pod that was already being deleted: a kubelet that starts later never runs it.
- name: See which hosts answer
  kubelet_status: { optional: true }
  delegate_to: "{{ item }}"
  loop: "{{ groups.masters | default([]) | union(groups.workers | default([])) }}"
  register: hosts_now

- import_tasks: ../nodes/read-nodes.yaml
  vars:
    machines: "{{ dict(hosts_now.results | map(attribute='item') | zip(hosts_now.results | map(attribute='machine'))) }}"

- name: Ask the BMCs
  bmc_power:
    name: "{{ dict(bmcs | map('split', '=')).get(item, item.split('.')[0] ~ '-mgmt') }}"
    user: "{{ bmc_user }}"
    password: "{{ bmc_password }}"
  delegate_to: "{{ cluster.item }}"
  loop: "{{ stuck | map(attribute='name') | list }}"
  when: bmc_password != ''
  register: powers

- name: Begin with no proof
  set_fact: { proofs: {}, refusals: [] }

# Any sign of life outweighs any proof.
- name: Weigh the evidence
  set_fact:
    proofs: "{{ proofs | combine({item.item: proof} if proof and not life else {}) }}"
    refusals: "{{ refusals + ([] if proof and not life else [item.item ~ ' ' ~ (life or no_proof)]) }}"
  loop: "{{ powers.results }}"
  loop_control: { label: "{{ item.item }}" }
  when: node is not none
  vars:
    node: "{{ cluster.nodes | selectattr('name', 'eq', item.item) | first | default(none) }}"
    power: "{{ item.state | default('not asked') }}"
    life: >-
      {{ 'is Ready again, and ends its own pods.' if node.ready else
         'is not off: it answers as ' ~ node.answers_as[0] ~ '. Run node-notready.' if node.answers_as else
         'is not off: its kubelet still reports. Run node-notready.' if not node.silent else
         'is not off: its BMC says that it has power, so its pods may still write. Power it off first.' if power == 'on' else '' }}
    proof: >-
      {{ 'its BMC says so' if power == 'off' else 'it has the out-of-service taint' if node.out_of_service else
         'you say so' if node.name in powered_off else '' }}
    no_proof: >-
      is silent, but may only be cut off, and its pods may still write.
      {{ 'Its BMC gave no answer: ' ~ item.cause ~ '.' if power == 'unknown' else 'To ask its BMC, give bmc_password.' }}
      If you have seen that it is off, add -e powered_off={{ node.name }}.
