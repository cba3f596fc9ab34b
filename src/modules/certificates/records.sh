# shellcheck shell=sh
# A record is a kind, a name and a body, each ended by a NUL.

# record KIND NAME [COMMAND...]: the body is what the command prints.
record() {
  printf '%s\0%s\0' "$1" "$2"
  shift 2
  "$@"
  printf '\0'
}

# A path behind a folder that this user may not enter counts as denied, and not as missing.
is_readable() {
  [ -f "$1" ] && [ -r "$1" ] && return
  above=$1
  while [ ! -e "$above" ] && [ "${above%/*}" != "$above" ]; do above=${above%/*}; done
  if [ -f "$1" ] || { [ -d "$above" ] && [ ! -x "$above" ]; }; then record denied "$1"; else record missing "$1"; fi
  return 1
}

# pem FILE [KIND]: its certificates, without a key that lies beside them.
pem() {
  ! is_readable "$1" ||
    record "${2:-pem}" "$1" sed -n '/-----BEGIN CERTIFICATE-----/,/-----END CERTIFICATE-----/p' -- "$1"
}

whole() {
  ! is_readable "$1" || record whole "$1" base64 -- "$1"
}

pem_or_folder() {
  [ -d "$1" ] || { pem "$1"; return; }
  { [ -r "$1" ] && [ -x "$1" ]; } || { record denied "$1"; return; }
  for inside in "${1%/}"/*; do
    if [ -d "$inside" ]; then
      [ -L "$inside" ] || pem_or_folder "$inside"
    else
      case $inside in *.crt | *.pem | *.cer | *.cert) [ ! -f "$inside" ] || pem "$inside" listed ;; esac
    fi
  done
}

# each FUNCTION PATTERN...: calls it for every match, or for the pattern itself if there is none.
each() {
  function=$1
  shift
  for pattern; do
    IFS=
    # shellcheck disable=SC2086
    set -- $pattern
    unset IFS
    for match; do "$function" "$match"; done
  done
}

# handshake HOST:PORT SECONDS: it sends no credentials. A server that wants some has shown its own by then.
handshake() {
  timeout "$2" openssl s_client -connect "$1" </dev/null 2>&1
}
