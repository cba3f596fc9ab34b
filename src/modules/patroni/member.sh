#!/bin/sh
# Runs in a Spilo pod. The caller defines `get URL`.

sql() { PGCONNECT_TIMEOUT=5 psql -XAtq -U postgres -d postgres -c "$1"; }

# The KiB that a new copy has: what is free on the volume, and what the old copy takes.
room() {
  data=${PGDATA:-/home/postgres/pgdata/pgroot/data}
  free=$(df -Pk -- "${data%/*}" | sed -n 's/.* \([0-9][0-9]*\)  *[0-9][0-9]*% .*/\1/p')
  taken=$(du -skx -- "$data/" 2>/dev/null | cut -f 1)
  echo $((${free:?the free room is not known} + ${taken:-0}))
}

refuse() {
  echo "$1, so this step was not taken" >&2
  exit 1
}

# A prompt may have been open for long, so the rebuild looks again just before it acts, with the next three.

# must_name URL MEMBER LEADER
must_name() {
  get "$1/cluster" | tr '{' '\n' | grep -F '"role": "leader"' | grep -qF "\"name\": \"$3\"" ||
    refuse "$2 no longer names $3 as the leader"
  case $(get "$1/patroni") in
    *'"pause": true'*) refuse "Patroni is now paused" ;;
    *'"state": "creating replica"'*) refuse "$2 is now being rebuilt" ;;
  esac
}

# must_lead URL LEADER
must_lead() {
  get "$1/patroni" | grep -F '"state": "running"' | grep -qF '"xlog": {"location"' ||
    refuse "$2 no longer runs as the leader"
}

# must_be_stuck URL MEMBER POSITION SOURCE_URL STREAMED: POSITION is empty if it did not run.
must_be_stuck() {
  self=$(get "$1/patroni") || refuse "$2 no longer answers"
  case $self in
    *'"xlog": {"location"'*) refuse "$2 now takes writes" ;;
    *'"paused": true'*) refuse "$2 has now had its replay paused" ;;
  esac
  [ "$(printf '%s\n' "$self" | sed -n 's/.*"replayed_location": \([0-9]*\).*/\1/p')" = "$3" ] ||
    refuse "$2 has moved on since it was seen stuck"
  [ "$5" = true ] || ! get "$4/patroni" | tr '{' '\n' | grep -F "\"application_name\": \"$2\"" | grep -qF '"streaming"' ||
    refuse "$2 streams again"
}

# reinit CLUSTER MEMBER: patronictl exits with 0 when the member refuses, too.
reinit() {
  said=$(patronictl reinit --force "$1" "$2" 2>&1)
  case $said in *"Success: reinitialize"*) return 0 ;; esac
  printf '%s\n' "$said" | tail -n 1 >&2
  return 1
}
