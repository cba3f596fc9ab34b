- name: In a role
  unchecked:
