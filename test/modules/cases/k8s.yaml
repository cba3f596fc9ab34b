cluster: true
cases:
  creates the objects of a template, and waits for their pods:
    files:
      templates/app.yaml: |
        kind: ConfigMap
        metadata: { name: app }
        data: { home: {{ ns }} }
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: { name: app }
        spec:
          selector: { matchLabels: { app: app } }
          template:
            metadata: { labels: { app: app } }
            spec:
              nodeName: {{ node }}
              containers: [{ name: app, image: "lab.invalid/busybox:1", command: [sh, -c, "trap exit TERM; echo up; sleep 999 & wait"] }]
    task: { k8s: { namespace: "{{ ns }}", template: app.yaml, wait: true } }
    returns: ["r.result.results | map(attribute='method') | list == ['create', 'create']"]
    leaves: test "$(kube get cm/app deploy/app -o 'jsonpath={..data.home} {..readyReplicas}')" = "$(uname -n) 1"
  has the server finish a name:
    task: { k8s: { kind: ConfigMap, namespace: "{{ ns }}", generate_name: note- } }
    returns: ["r.result.metadata.name is match('note-.....$')"]
    leaves: test "$(kube get cm -o name | grep -c /note-)" = 1
    except: { second_plan: every run of the task makes another }
  edits one key and removes another:
    task: { k8s: { kind: ConfigMap, namespace: "{{ ns }}", name: web, definition: { data: { MODE: new, OTHER: null } } } }
    returns: ["r.method == 'update'", "r.result.data == {'MODE': 'new'}"]
    leaves: test "$(kube get cm/web -o 'jsonpath={.data}')" = '{"MODE":"new"}'
  edits a Secret:
    task: { k8s: { kind: Secret, namespace: "{{ ns }}", name: login, definition: { stringData: { PASSWORD: new } } } }
    leaves: test "$(kube get secret/login -o 'jsonpath={.data.PASSWORD}')" = bmV3
  applies as kubectl does:
    given: kube create cm app --save-config --from-literal a=1 --from-literal b=1
    task: { k8s: { kind: ConfigMap, namespace: "{{ ns }}", name: app, apply: true, definition: { data: { a: "2" } } } }
    leaves: test "$(kube get cm/app -o 'jsonpath={.data}')" = '{"a":"2"}'
  applies on the server:
    task:
      k8s:
        { kind: ConfigMap, namespace: "{{ ns }}", name: web, definition: { data: { MODE: new } },
          apply: true, server_side_apply: { field_manager: site, force_conflicts: true } }
    leaves: test "$(kube get cm/web -o 'jsonpath={.data}')" = '{"MODE":"new","OTHER":"kept"}'
  replaces:
    task: { k8s: { kind: ConfigMap, namespace: "{{ ns }}", name: old, force: true, definition: { data: { a: "1" } } } }
    leaves: test "$(kube get cm/old -o 'jsonpath={.data}{.metadata.labels}')" = '{"a":"1"}'
  deletes by label:
    task: { k8s: { kind: Secret, namespace: "{{ ns }}", label_selectors: [age=old], state: absent } }
    leaves: test "$(kube get secrets -o name)" = secret/login
  passes over an object with another UID:
    task:
      k8s:
        state: absent
        match_uid: true
        definition: { kind: Secret, metadata: { namespace: "{{ ns }}", name: login, uid: another } }
    returns: [r is not changed]
    # The host is locked before the task knows that it has nothing to do.
    volatile: ^/run/lock
  deletes a workload:
    task: { k8s: { api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", name: web, state: absent, wait: true } }
    leaves: test -z "$(kube get deployments -o name)"
  cannot bring a controller's pod back:
    given: kube get pods -l app=web -o name > pod
    task: { k8s: { kind: Pod, namespace: "{{ ns }}", label_selectors: [app=web], state: absent, wait: true } }
    leaves: test -z "$(kube get --ignore-not-found "$(cat pod)")"
    except: { second_plan: the controller's new pod has the same labels, undo: the pod is the controller's }
