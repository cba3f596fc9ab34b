packages: [kmod]
cases:
  loads a module with its helper, into a stand-in for the kernel:
    slow: true
    task: { modprobe: { name: demo-a, params: size=2, persistent: present } }
    leaves: |
      test "$(cut -d' ' -f1 /opt/kernel/loaded | xargs)" = "helper demo_a"
      grep -qx demo-a /etc/modules-load.d/demo-a.conf && grep -qx 'options demo-a size=2' /etc/modprobe.d/demo-a.conf
