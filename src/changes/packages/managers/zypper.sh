# shellcheck shell=sh disable=SC2154

# A refresh of a service rewrites the repositories' files, so those are copied along with the cache.
# With "bare", zypper knows no repository.
use_copy() {
  make_copy
  mkdir -m 700 "$copy/own" "$copy/own/cache"
  if [ "$1" = bare ]; then
    mkdir "$copy/own/repos.d"
  else
    for part in raw solv; do copy_folder /var/cache/zypp/$part own/cache/$part; done
    for part in repos.d services.d; do copy_folder /etc/zypp/$part own/$part; done
  fi
  {
    cat "${ZYPP_CONF:-/etc/zypp/zypp.conf}" 2>/dev/null || cat /usr/etc/zypp/zypp.conf 2>/dev/null
    printf '\n[main]\nservicesdir = %s\nhistory.logfile = %s\n' "$copy/own/services.d" "$copy/own/history"
  } >"$copy/own/zypp.conf"
  export ZYPP_CONF="$copy/own/zypp.conf" ZYPP_LOGFILE=/dev/null ZYPP_LOCKFILE_ROOT="$copy/own" ZYPPTMPDIR="$copy/own"
}

# 102 and 103 are successes that ask for a restart. A simulation must not import a key, so it checks none.
run_zypper() {
  # Going through the arguments takes a shell seconds when there are thousands.
  case ${copy:+" $* "} in *" --gpg-auto-import-keys "*)
    for word; do
      shift
      [ "$word" != --gpg-auto-import-keys ] || word=--no-gpg-checks
      set -- "$@" "$word"
    done
    ;;
  esac
  zypper --non-interactive ${copy:+--cache-dir "$copy/own/cache" --reposd-dir "$copy/own/repos.d"} "$@"
  set -- $?
  [ "$1" = 102 ] || [ "$1" = 103 ] || return "$1"
}

# zypper waits by itself, for as long as ZYPP_LOCK_TIMEOUT says.
wait_for_lock() {
  :
}

offered() {
  names=$(sed -En '/<to-install>/,/<\/to-install>/d; s/^<solvable .*"package" name="([^"]*)".*/\1/p')
  # shellcheck disable=SC2086
  [ -z "$names" ] || run_zypper --xmlout --quiet --no-refresh "$@" search --details --match-exact --type package -- $names
}

AUTOMATIC=/var/lib/zypp/AutoInstalled

automatic_names() {
  [ ! -e $AUTOMATIC ] || cat $AUTOMATIC
}

# NAMES AUTOMATIC_NAMES, each one a line. zypper has no command for this. The names may not fit in one argument.
set_automatic() {
  : >$AUTOMATIC.new || return
  [ ! -e $AUTOMATIC ] || printf '%s\n' "$1" | grep -Fvx -f - $AUTOMATIC >$AUTOMATIC.new || [ $? = 1 ] || return
  [ -z "$2" ] || printf '%s\n' "$2" >>$AUTOMATIC.new || return
  chmod 644 $AUTOMATIC.new && mv -f $AUTOMATIC.new $AUTOMATIC
}
