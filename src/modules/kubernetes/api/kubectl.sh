# shellcheck shell=sh
# Reads from the Kubernetes API. The caller sets $kubectl, $subcommand (for k3s and k0s), $kubeconfig and $seconds.
# `probe` also needs curl.sh.
# shellcheck disable=SC2154

# The name or address of the kubeconfig's own server.
kubeconfig_host() {
  url=$("$kubectl" ${subcommand:+"$subcommand"} --kubeconfig "$kubeconfig" config view --minify -o 'jsonpath={..server}') || return
  url=${url#*://}
  url=${url%%/*}
  case $url in
    \[*) url=${url#?} && echo "${url%%]*}" ;;
    *) echo "${url%:*}" ;;
  esac
}

# kubectl retries some failures by itself, past its own time limit. GOGC spares it a fifth of its start.
request() {
  GOGC=400 timeout "$((seconds + 2))" "$kubectl" ${subcommand:+"$subcommand"} \
    --kubeconfig "$kubeconfig" --request-timeout "${seconds}s" \
    ${server:+--server "https://$server"} ${tls_name:+--tls-server-name "$tls_name"} get --raw "$1" 2>&1
}

# fetch PATH leaves the answer or the error in $said. It asks $server, if that is set, and makes a new connection.
fetch() {
  said=$(request "$1") && return
  case $?:$tls_name:$said in
    124:*) said="timeout: no answer in ${seconds}s" ;;
    # The certificate may be only for the name that clients know the balancer by.
    *::*'x509: certificate is valid for'* | *::*'x509: cannot validate certificate for'*)
      [ -n "$server" ] && tls_name=$(kubeconfig_host) && [ -n "$tls_name" ] && fetch "$1" && return
      ;;
  esac
  return 1
}

# sample PATH is as fetch, but uses curl until that leaves a read to kubectl. A fault that curl has met counts, even
# if kubectl, which is then asked for its words, does not meet it.
sample() {
  [ -n "$has_curl" ] || { fetch "$1"; return; }
  curl_fault=''
  said=$({ curl_get "$seconds" "$1" 2>&1 >/dev/null && had_alt_name; } || { code=$? && echo "$curl_fault" && exit "$code"; })
  case $? in 0) return 0 ;; 1) return 1 ;; 2) fault=$said ;; *) fault='' ;; esac
  has_curl=''
  fetch "$1" || return
  said=$fault
  [ -z "$fault" ]
}

# probe NUMBER ROUNDS PATH... prints a line for each read. A path that starts with ? is dropped if it is not there.
probe() {
  number=$1 rounds=$2 failures=0
  shift 2
  has_curl=''
  ! ready_curl "$kubectl" ${subcommand:+"$subcommand"} --kubeconfig "$kubeconfig" ${server:+--server "https://$server"} || has_curl=yes
  while [ "$((rounds -= 1))" -ge 0 ]; do
    for path; do
      shift
      if sample "${path#\?}"; then
        echo "$number ok"
      else
        case $path:$said in \?*'(NotFound)'*) continue ;; esac
        # Short, so that the lines of probes that run side by side stay whole.
        said=$(printf %s "$said" | tr '\n' ' ' | sed 's/\[+\][^ ]* ok\\n//g' | cut -c 1-500)
        printf '%s failed %s\n' "$number" "$said"
        [ "$((failures += 1))" -lt 2 ] || return 0
      fi
      set -- "$@" "$path"
    done
  done
}
