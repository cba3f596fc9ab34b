cases:
  says what was looked for:
    task: { not_installed: There is no /etc/ceph. }
    returns: [r.msg == 'There is no /etc/ceph.']
