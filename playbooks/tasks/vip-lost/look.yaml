# Sets vrrp and vips. A failover looks like a fault while it lasts, so what looks wrong gets a second look.
- import_tasks: count.yaml
  vars: { again: false }

# A dry run has started nothing, so after its first change there is nothing to wait for.
- include_tasks: count.yaml
  vars: { again: true }
  when: not (ansible_check_mode and haproxy is defined) and not vips.calm
