# Sets boot, and on a CSM node csm, with the master that could ask as `item`. Takes via.
- name: Read how the host boots
  csm_boot:
  register: boot

- name: Check that it is no installer, and that a boot from disk keeps its data
  assert: { that: "boot.obstacles == []", fail_msg: "{{ boot.obstacles | join(' ') }}", quiet: true }

- when: boot.present
  vars: { answers: "{{ asked.results | selectattr('wipes', 'defined') | list }}" }
  block:
    - name: Ask BSS and CFS through the first master that can
      csm_node: { xname: "{{ boot.xname }}", cfs: "{{ 'cfs' not in skip_gates }}" }
      delegate_to: "{{ item }}"
      loop: "{{ via }}"
      loop_control: { index_var: tried }
      when: tried == 0 or (asked.wipes is undefined and asked is not skipped)
      failed_when: false
      register: asked

    - name: Check that they answer
      assert:
        that: answers != []
        fail_msg: "Whether a reboot would wipe it is not known. {{ via[0] }}: {{ asked.results[0].msg | default('') }}"
        quiet: true

    - name: Take their answer
      set_fact: { csm: "{{ answers[0] }}" }

    - name: Check that a boot from the network keeps its data
      assert:
        that: csm.wipes is none
        fail_msg: "A boot from the network would wipe its disks: {{ csm.wipes }} in BSS for {{ boot.xname }}."
        quiet: true

    - name: Check that its configuration has not failed
      assert:
        that: csm.configuration != 'failed'
        fail_msg: CFS has given up on {{ boot.xname }}, and would not configure it after the reboot.
        quiet: true
