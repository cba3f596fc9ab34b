# shellcheck shell=sh
# Password hashes pass only through builtins and pipes, so no command line holds one.

# TABLE NAME. Sets `row` to its line in /etc/TABLE, or to nothing. Fails if the file cannot be read.
find_row() {
  row=
  [ -e "/etc/$1" ] || return 0
  [ -r "/etc/$1" ] || return
  while IFS= read -r row || [ -n "$row" ]; do
    case $row in "$2":*) return ;; esac
  done <"/etc/$1"
  row=
}

# TABLE NAME FIELDS
show_fields() {
  find_row "$1" "$2" || return
  if [ -n "$row" ]; then printf '%s\n' "$row" | cut -d: -f"$3"; else echo absent; fi
}

# USER GROUP
show_member() {
  members=$(show_fields group "$2" 4) || return
  case ,$members, in *,"$1",*) echo member ;; *) echo 'not a member' ;; esac
}

# USER. Prints whether the password is locked, and a digest in place of its hash.
show_password() {
  hash=$(show_fields shadow "$1" 2) || return
  case $hash in
  absent) echo absent ;;
  '') echo empty ;;
  *)
    case $hash in !*) printf 'locked ' ;; esac
    printf %s "$hash" | sha256sum | cut -c1-8
    ;;
  esac
}
