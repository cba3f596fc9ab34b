# shellcheck shell=sh
# Reads from the Kubernetes API with curl, which takes half of kubectl's processor time. It does so only where kubectl
# is certain to use the same server, authority and credentials, and leaves everything else to kubectl.

# FILE. Fails unless the file is laid out as kubeadm writes it: one cluster, one context, one user with a certificate,
# and no other setting. Sets plain_context, plain_server and, in base64, plain_ca, plain_cert and plain_key.
read_plain_kubeconfig() {
  [ -f "$1" ] && [ -r "$1" ] || return
  plain_keys=
  while IFS=: read -r plain_name plain_value; do
    [ "$plain_name$plain_value" != 'preferences {}' ] || continue
    case $plain_value in
      '') ;;
      ' '*[!]0-9A-Za-z_.:/@+=[-]* | [!\ ]*) return 1 ;;
      *) set -- "$@" "${plain_value# }" ;;
    esac
    plain_keys="$plain_keys$plain_name${plain_value:+=},"
  done <"$1"
  shift
  # A last line with no newline is left in plain_name.
  [ "$plain_keys$plain_name" = "apiVersion=,clusters,- cluster,    certificate-authority-data=,    server=,  name=,\
contexts,- context,    cluster=,    user=,  name=,current-context=,kind=,\
users,- name=,  user,    client-certificate-data=,    client-key-data=," ] || return
  [ "$1 $9 $4 $6 $7" = "v1 Config $5 ${10} $8" ] || return
  plain_ca=$2 plain_server=$3 plain_context=$8 plain_cert=${11} plain_key=${12}
}

# NAME. Fails if it is missing, or is a script, which may add flags of its own.
is_program() {
  case $1 in /*) ;; *) set -- "$(command -v -- "$1")" ;; esac
  case $(head -c 4 -- "$1") in ?ELF) ;; *) return 1 ;; esac
} 2>/dev/null

# NAME. Whether this kubectl takes its settings from the kubeconfig alone.
is_plain_client() {
  [ -z "${KUBERC-}" ] && [ ! -e "${HOME-}/.kube/kuberc" ] && is_program "$1"
}

# WORD... Readies curl_get to do what kubectl would, if these words started it. Fails if that is not certain.
ready_curl() {
  [ -z "${HTTPS_PROXY-}${https_proxy-}" ] && is_program curl && is_plain_client "$1" || return
  shift
  [ "${1-}" != kubectl ] || shift
  curl_config=${KUBECONFIG-} curl_context='' curl_server=''
  while [ $# -gt 0 ]; do
    case $1 in
      --kubeconfig) curl_config=$2 && shift ;;
      --server) curl_server=$2 && shift ;;
      --context=*) curl_context=${1#*=} ;;
      *) return 1 ;;
    esac
    shift
  done
  case $curl_config in *:*) return 1 ;; esac
  read_plain_kubeconfig "$curl_config" && [ "${curl_context:-$plain_context}" = "$plain_context" ] || return
  curl_server=${curl_server:-$plain_server}
  case $curl_server in https://*[/@?#]*) return 1 ;; https://?*) ;; *) return 1 ;; esac
  curl_ca=$(printf %s "$plain_ca" | base64 -d) && curl_cert=$(printf %s "$plain_cert" | base64 -d) &&
    curl_key=$(printf %s "$plain_key" | base64 -d)
} 2>/dev/null

# SECONDS URL. The credentials go through pipes, so they are in no file and no argument list. Without --capath, curl
# would also trust the system's authorities. The API server indents its answers for curl's own user agent.
# kubectl gives a handshake 10 seconds too. -v tells the headers, and how the server's certificate matched.
run_curl() {
  printf '%s\n' "$curl_ca" | {
    printf '%s\n' "$curl_cert" | {
      printf '%s\n' "$curl_key" | timeout "$(($1 + 2))" curl -q -sSfgv --noproxy '*' -L --max-redirs 0 \
        -m "$1" --connect-timeout 10 --cacert /dev/fd/3 --capath /dev/null --cert /dev/fd/4 --key /dev/fd/0 \
        -A runbook -H 'Accept: application/json, */*' --url "$2"
    } 4<&0
  } 3<&0
}

# SECONDS PATH. As `kubectl get --raw`, on a new connection. Returns 1 for a failure that is final, in words like
# kubectl's. After any other it prints nothing, and kubectl must be asked. It then returns 2 for a fault of the
# server's that kubectl would not have retried, which curl_fault names, and otherwise 3.
# shellcheck disable=SC2034
curl_get() {
  case $2 in /*\?*) set -- "$1" "$2&" ;; /*) set -- "$1" "$2?" ;; *) return 3 ;; esac
  { curl_said=$(run_curl "$1" "$curl_server$2timeout=$1s" 2>&1 >&5); } 5>&1
  case $?:$curl_said in
    # curl takes a redirect that leads nowhere for a success.
    0:*'< HTTP/'[12]' 3'* | 0:*'< HTTP/1.'?' 3'*) echo 'Error from server: it answered with a redirect' >&2 && return 1 ;;
    0:*[Ww]arning:*) printf '%s\n' "$curl_said" | sed -n 's/\\"/"/g; s/^< [Ww]arning: 299 [^"]*"\(.*\)".*/Warning: \1/p' >&2 ;;
    0:*) ;;
    28:* | 124:*) echo 'Unable to connect to the server: timed out' >&2 && return 1 ;;
    22:*'error: 404'*) echo 'Error from server (NotFound): the server could not find the requested resource' >&2 && return 1 ;;
    22:*[Rr]etry-[Aa]fter:*) return 3 ;;
    # An older curl, such as 7.68, shows no headers with an error, so there may have been a Retry-After.
    22:*'< HTTP/'*'error: 503'*) curl_fault='Error from server (ServiceUnavailable)' && return 2 ;;
    22:*'< HTTP/'*'error: 5'*) curl_fault='Error from server (InternalError)' && return 2 ;;
    22:*'< HTTP/'*'error: 429'*) curl_fault='Error from server (TooManyRequests)' && return 2 ;;
    7:*) curl_fault='the connection was refused' && return 2 ;;
    # A part of the answer may have been printed.
    *'< HTTP/'[12]' 2'* | *'< HTTP/1.'?' 2'*) echo 'error: unexpected EOF in the answer' >&2 && return 1 ;;
    *) return 3 ;;
  esac
}

# After curl_get, returns 3 unless the certificate names the server as kubectl demands. curl also takes a common name.
had_alt_name() {
  case $curl_said in *' subjectAltName: '*) ;; *) return 3 ;; esac
}
