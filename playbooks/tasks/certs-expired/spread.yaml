# Takes what look.yaml sets, and signer. A host that has no copy is never sent the new key.
- name: Look for users' copies of admin.conf
  certificates: { kubeconfigs: "{{ user_copies }}", authorities: "{{ authority_pems }}" }
  register: users
  failed_when: false
  timeout: 30

- vars:
    admins: >-
      {{ ansible_play_hosts | map('extract', hostvars, 'plane') | map(attribute='certificates', default=[]) | flatten
         | selectattr('source', 'eq', '/etc/kubernetes/admin.conf') | list }}
    old: "{{ admins | map(attribute='fingerprint') | list }}"
    own: >-
      {{ held.certificates | selectattr('subject', 'in', admins | map(attribute='subject') | list)
         | selectattr('signed_by', 'in', authorities) | map(attribute='source') | unique
         | difference(plane.certificates | default([]) | map(attribute='source')) }}
    theirs: "{{ users.certificates | default([]) | selectattr('fingerprint', 'in', old) | map(attribute='source') | unique }}"
  block:
    - name: Fetch the new admin.conf
      slurp: { src: /etc/kubernetes/admin.conf }
      delegate_to: "{{ signer }}"
      register: admin
      when: own + theirs != []

    - name: Put its certificate in the administrator's copies
      kubeconfig_refresh: { paths: "{{ own }}", source: "{{ admin.content | b64decode }}" }
      when: own != []

    # A user may have been given a certificate of the same name for a short time, on purpose.
    - name: Put it in the users' copies of the very certificate that was renewed
      kubeconfig_refresh: { paths: "{{ theirs }}", source: "{{ admin.content | b64decode }}", only: "{{ old }}" }
      when: theirs != []

    - name: Name the users' kubeconfigs that are left alone
      debug: { msg: "These are no copies of the admin.conf that was renewed, and are left alone: {{ left | join('; ') }}." }
      vars:
        left: >-
          {{ users.due | default([]) | selectattr('kind', 'eq', 'client') | selectattr('signed_by', 'in', authorities)
             | rejectattr('fingerprint', 'in', old) | map(attribute='text') | list
             + users.unreadable | default([users.msg | default]) }}
      when: left != []
