# shellcheck shell=sh
# systemd deletes a transient service, as of systemd-run, once it has stopped. So its files are copied first.
# They may hold secrets, and do not outlast a boot, so the copy stays in the host's memory.

# UNIT. What systemd runs for it, without the times and process ids.
definition() {
  shown=$(systemctl show -p Transient,Type,Restart,Slice,User,Group,WorkingDirectory,RootDirectory \
    -p Environment,EnvironmentFiles,StandardInput,StandardOutput,StandardError \
    -p ExecStartPre,ExecStart,ExecStartPost,ExecReload,ExecStop,ExecStopPost -- "$1") &&
    printf '%s\n' "$shown" | sed 's/ ; start_time=.*//'
}

# UNIT COPY
save_transient() (
  umask 077
  file=/run/systemd/transient/$1
  mkdir -p -- "$2" && cp -p -- "$file" "$2/unit" && definition "$1" >"$2/definition" &&
    { [ ! -d "$file.d" ] || cp -pRT -- "$file.d" "$2/drop-ins"; }
)

# Some versions of systemd write a backslash before these characters in a command, and then read it as a part of it.
drop_stray_escapes() {
  # shellcheck disable=SC2016 # A pattern, with nothing to expand.
  sed '/^Exec/s/\(\\\\\)\|\\\([$`;]\)/\1\2/g' "$1"
}

# UNIT COPY. A unit that is loaded from a file is not transient. So systemd-run makes a stand-in, which a
# timer keeps loaded while its file is replaced.
recreate() {
  if [ ! -f "$2/definition" ]; then
    echo "the copy of the transient $1 is gone from $2, as after a reboot; start it again with systemd-run" >&2
    return 1
  fi
  file=/run/systemd/transient/$1
  systemd-run --quiet --unit "$1" --on-active=1y true || return
  drop_stray_escapes "$2/unit" >"$file" &&
    { [ ! -d "$2/drop-ins" ] || cp -pRT -- "$2/drop-ins" "$file.d"; } &&
    systemctl daemon-reload && systemctl start -- "$1"
  set -- "$1" $?
  systemctl stop -- "${1%.service}.timer" && return "$2"
}

# VERB UNIT COPY. Starts or restarts it, and checks that it is the one that was stopped.
start_transient() {
  systemctl reset-failed -- "$2" 2>/dev/null
  if [ "$(systemctl show -p LoadState -- "$2")" = LoadState=not-found ]; then
    recreate "$2" "$3"
  else
    systemctl "$1" -- "$2"
  fi || return
  # Without a copy, what runs is what the operator has started in its place.
  [ -f "$3/definition" ] || return 0
  now=$(definition "$2") || return
  # shellcheck disable=SC2016 # A pattern, with nothing to expand.
  [ "$now" = "$(cat -- "$3/definition")" ] || [ "$now" = "$(sed '/^Exec/s/\\\([$`;]\)/\1/g' "$3/definition")" ] && return
  echo "$2 is not defined as it was: compare systemctl show $2 with $3/definition" >&2
  return 1
}
