cases:
  tells a silent server from a good one:
    # The stand-in for kubectl has one server that answers, under the kubeconfig's name only, and one that does not.
    given: &client |
      cat > kubectl <<'END'
      #!/bin/sh
      [ "$3" != config ] || exec echo https://api-int:6443
      case $* in
        *//locked*) echo 'error: You must be logged in to the server (Unauthorized)' ;;
        *//two*) echo 'Unable to connect to the server: context deadline exceeded' ;;
        */builds) echo 'Error from server (NotFound): the server could not find the requested resource' ;;
        *--tls-server-name\ api-int*) exit ;;
        *) echo 'x509: certificate is valid for api-int, not one' ;;
      esac >&2
      exit 1
      END
      chmod +x kubectl
    task:
      apiserver_probe: { servers: ["one:6443", "two:6443"], optional_paths: [/builds], kubectl: /case/kubectl }
    returns: ["r.good == ['one:6443']", "r.bad == ['two:6443']", "r.faults['two:6443'] == 'timed out'"]
  does not blame a server for a refused login:
    given: *client
    task:
      apiserver_probe: { servers: ["locked:6443"], kubectl: /case/kubectl }
      ignore_errors: true
    returns: ["r is failed", "'cannot ask locked:6443' in r.msg"]
