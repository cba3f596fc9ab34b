#!/bin/sh
# etcdctl refuses a flag whose variable is set too, so every setting goes by its variable.

# ctl ENDPOINTS SECONDS ARGUMENT...
ctl() {
  endpoints=$1 limit=$2s
  shift 2
  ETCDCTL_API=3 ETCDCTL_WRITE_OUT=json ETCDCTL_ENDPOINTS=$endpoints \
    ETCDCTL_DIAL_TIMEOUT=$limit ETCDCTL_COMMAND_TIMEOUT=$limit etcdctl "$@"
}

# http SECONDS ARGUMENT...
http() {
  curl -q -sSf --noproxy '*' ${ETCDCTL_CACERT:+--cacert "$ETCDCTL_CACERT"} \
    ${ETCDCTL_CERT:+--cert "$ETCDCTL_CERT"} ${ETCDCTL_KEY:+--key "$ETCDCTL_KEY"} -m "$@"
}

# ask URL SECONDS PATH BODY ARGUMENT...: prints "answers" and the JSON, or "closed", "silent" or "fails" and why.
# etcd's HTTP gateway comes first: it needs no etcdctl, lists the members without a quorum, and tells a closed
# port at once. Where the gateway is off, etcdctl is given the arguments.
ask() {
  url=$1 seconds=$2
  said=$(http "$seconds" --data "$4" --url "$url/v3/$3" 2>&1)
  code=$?
  shift 4
  case $code in
    0) verdict=answers ;;
    7) verdict=closed ;;
    28) verdict=silent ;;
    6 | 60) verdict=fails said=$(printf '%s\n' "$said" | head -n 1) ;;
    *)
      verdict=fails
      if ! command -v etcdctl >/dev/null; then
        said="$said, and this host has no etcdctl to try instead"
      elif answer=$(ctl "$url" "$seconds" "$@" 2>&1); then
        verdict=answers said=$(printf '%s\n' "$answer" | tail -n 1)
      else
        # Without curl or the gateway, etcdctl has the cause. Otherwise it only says that time ran out.
        case $code in 22 | 127) said=$answer ;; esac
      fi
      ;;
  esac
  case $said in *[[:cntrl:]]*) said=$(printf '%s' "$said" | tr '\n' ' ') ;; esac
  printf '%s %.3900s\n' "$verdict" "$said"
}

# with_alarms URLS SECONDS STATUS: prints the status. That of etcd 3.3 lacks the alarms, so they are put in.
with_alarms() {
  case $3 in *'"version":"3.3.'*) ;; *) printf '%s\n' "$3" && return ;; esac
  listed=$(ctl "$1" "$2" alarm list 2>/dev/null) || listed=unknown
  errors=
  case $listed in *'"alarm":1'*) errors='"alarm:NOSPACE"' ;; unknown) errors='"alarm:UNKNOWN"' ;; esac
  case $listed in *'"alarm":2'*) errors=${errors:+$errors,}'"alarm:CORRUPT"' ;; esac
  printf '%s\n' "$3" | sed "s/\"version\":/\"errors\":[$errors],&/g"
}

# glance NAME URLS SECONDS: prints the name, and the status of each member that answers.
glance() {
  printf '%s %s\n' "$1" "$(with_alarms "$2" "$3" "$(ctl "$2" "$3" endpoint status 2>/dev/null | tail -n 1)")"
}

# list_members URL SECONDS
list_members() {
  printf '%s %s\n' "$1" "$(ask "$1" "$2" cluster/member/list '{}' member list)"
}

# serves URL SECONDS: this read takes a quorum. "endpoint health" would not do: its verdict on alarms varies by release.
serves() {
  reply=$(ask "$1" "$2" kv/range '{"key":"aGVhbHRo"}' get health)
  case $reply in answers*) ;; *) return 1 ;; esac
}

# quota_in SED_ARGUMENT...: the quota counts only if a line follows, as the metrics may have been cut in the middle of it.
quota_in() { sed -n "$@" -e '/^etcd_server_quota_backend_bytes /{s///;N;s/\n.*//p;}'; }

# examine_at_once URL: as examine, for a member that answers at once, with a leader and no errors. It makes all four
# requests on one connection, as a TLS handshake costs more than they do. It fails, and prints nothing, unless all is well.
examine_at_once() {
  http 1 --fail-early -w ' %{http_code}\n' --data '{"key":"aGVhbHRo"}' --url "$1/v3/maintenance/status" \
    --url "$1/v3/kv/range" --url "$1/v3/cluster/member/list" --url "$1/metrics" |
    quota_in -e 1,3p | {
    read -r status && read -r range && read -r list || exit
    read -r quota
    for answer in "$status" "$range" "$list"; do
      case $answer in '{"header":'*'} 200') ;; *) exit 1 ;; esac
    done
    case $status in *'"errors":'* | *'"isLearner":true'* | *'"version":"3.3.'*) exit 1 ;; *'"leader":"'[1-9]*) ;; *) exit 1 ;; esac
    [ ${#list} -lt 3900 ] && [ -n "$quota" ] || exit
    printf '%s\n' "list $1 answers ${list% 200}"
    printf '%s\n' "$1 serves $quota ${status% 200}"
  }
}

# examine URL SECONDS: prints the URL, a verdict, the quota, and the status or why there is none.
# A line before that has the member's own list of the members if it serves, or else what came of the read.
examine() {
  ! examine_at_once "$1" || return 0
  status=$(with_alarms "$1" "$2" "$(ask "$1" "$2" maintenance/status '{}' endpoint status)")
  verdict=${status%% *} quota=
  if [ "$verdict" = answers ]; then
    # Only the metrics tell the quota.
    quota=$(http "$2" --url "$1/metrics" | quota_in)
    verdict=stalled
    # A learner refuses this read.
    case $status in
      *'"isLearner":true'*) ;;
      *)
        if serves "$1" "$2"; then verdict=serves; else printf 'read %s %s\n' "$1" "$reply"; fi
        ;;
    esac
  fi
  [ "$verdict" != serves ] || printf 'list %s\n' "$(list_members "$1" "$2")"
  printf '%s\n' "$1 $verdict ${quota:-0} ${status#* }"
}

# at_each FUNCTION SECONDS URL...
at_each() {
  call=$1 seconds=$2
  shift 2
  for url; do "$call" "$url" "$seconds" 2>/dev/null & done
  wait
}

# unreadable FILE...
unreadable() {
  for file; do [ -r "$file" ] || printf '%s\n' "$file"; done
}

# A prompt may have been open for long, so a step looks again just before it acts, with one of the next four.

# must_serve URL NAME
must_serve() {
  serves "$1" 10 && return
  echo "$2 no longer serves, so this step was not taken" >&2
  return 1
}

# must_not_serve URL NAME
must_not_serve() {
  serves "$1" 2 || return 0
  echo "$2 serves again, so this step was not taken" >&2
  return 1
}

# only_alarm URL SECONDS ALARM: fails if another alarm is raised, or if ALARM is not.
only_alarm() {
  status=$(ctl "$1" "$2" endpoint status) || return
  raised=$(alarms_in "$(with_alarms "$1" "$2" "$status")")
  [ "$raised" != "$3" ] || return 0
  echo "etcd's alarms are now ${raised:-gone}, so this step was not taken" >&2
  return 1
}

# still_full URL SECONDS QUOTA: fails if the database is under QUOTA, or an alarm other than NOSPACE is raised.
still_full() {
  status=$(ctl "$1" "$2" endpoint status) || return
  raised=$(alarms_in "$(with_alarms "$1" "$2" "$status")")
  size=$(printf '%s\n' "$status" | sed -n 's/.*"dbSize":\([0-9]*\).*/\1/p')
  [ "${raised:-NOSPACE}" = NOSPACE ] && [ "${size:-0}" -ge "$3" ] && return
  echo "etcd now has ${size:-?} of $3 bytes, and its alarms are ${raised:-none}, so this step was not taken" >&2
  return 1
}

alarms_in() { printf '%s\n' "$1" | grep -oE 'alarm: ?[A-Z]+' | sed 's/.*[: ]//' | sort -u | paste -sd ' ' -; }

# reconfigure ENDPOINTS SECONDS ARGUMENT...: etcd refuses until its peers have been linked for five seconds.
reconfigure() {
  tries=0
  until said=$(ctl "$@" 2>&1); do
    tries=$((tries + 1))
    case $said in
      *"unhealthy cluster"*) [ "$tries" -lt 15 ] && sleep 1 && continue ;;
    esac
    printf '%s\n' "$said" | tail -n 1 >&2
    return 1
  done
}

# compact URL SECONDS REVISION: the API server compacts too, and may have been first.
compact() {
  said=$(ctl "$1" "$2" compact --physical "$3" 2>&1) && return
  case $said in *"has been compacted"*) return 0 ;; esac
  printf '%s\n' "$said" | tail -n 1 >&2
  return 1
}
