plugin_routing:
  modules:
    old_info:
      redirect: acme.tools.new_info
    gone_info:
      tombstone: { removal_version: 1.0.0, warning_text: It is gone. }
