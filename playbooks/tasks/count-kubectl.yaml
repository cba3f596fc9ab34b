# Takes kubectl_arguments and min_age.
- name: Count the stuck kubectl processes
  processes:
    program: kubectl
    arguments: "{{ kubectl_arguments }}"
    min_age: "{{ min_age }}"
  register: stuck
