# One step towards one holder, and then a new look. With VRRP blocked, a backup may take what a holder gives up.
- when: vips.moving
  block:
    - name: Start keepalived
      service: { name: keepalived, state: started }
      throttle: 1
      when: vips.start_keepalived

    - name: Give up an address that a better holder has
      vip_release: { kept_by: "{{ vips.give_up }}", config: "{{ keepalived_config }}" }
      register: released
      when: vips.give_up | length > 0

    - name: Start the keepalived that left it behind
      service: { name: keepalived, state: started }
      when: vips.rejoin

    - name: Note that keepalived was stopped here
      set_fact: { silenced: true }
      when: released is changed and vrrp.keepalived in ['running', 'frozen']

    - name: Wait for keepalived to choose
      pause: { seconds: "{{ vips.takeover }}" }

- include_tasks: look.yaml
  when: not ansible_check_mode and vips.moving
