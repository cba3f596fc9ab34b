cases:
  says that a host has none:
    task: { control_plane: {} }
    returns: ["not r.present and r.findings == []"]
