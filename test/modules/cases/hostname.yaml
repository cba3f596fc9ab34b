cases:
  sets the kernel and the file:
    slow: true
    look: uname -n
    task: { hostname: { name: renamed.example } }
    returns: [ansible_hostname == 'renamed']
    leaves: test "$(uname -n) $(cat /etc/hostname)" = "renamed.example renamed.example"
