# shellcheck shell=sh
# Needs read.sh.

# USER HASH [DAY]. DAY is that of the last change, and is today if it is left out.
set_password() {
  printf '%s:%s\n' "$1" "$2" | chpasswd -e || return
  [ $# -lt 3 ] || chage -d "${3:--1}" -- "$1"
}

# NAME GID MEMBERS PASSWORD ADMINISTRATORS. Makes a group again as it was.
put_group() {
  case $4 in '!' | '*' | '!*') mark=$4 ;; *) mark= ;; esac
  groupadd -o -g "$2" ${mark:+-p} ${mark:+"$mark"} -- "$1" || return
  [ -z "$3" ] || gpasswd -M "$3" -- "$1" || return
  [ -z "$5" ] || gpasswd -A "$5" -- "$1" || return
  case $4 in '' | x | "$mark") ;; *) printf '%s:%s\n' "$1" "$4" | chgpasswd -e ;; esac
}

# The same. Only its number is compared, so it must not stay half made: the next rollback would take it to be back.
restore_group() {
  [ "$(show_fields group "$1" 3)" = absent ] || { echo "there is another group named $1" >&2 && return 1; }
  put_group "$@" && [ "$(show_fields group "$1" 4)" = "$3" ] && return
  groupdel -f -- "$1" 2>/dev/null
  return 1
}

# NAME [FLAG]. userdel may take the group of that name with it, which is a change of its own here.
remove_user() {
  find_row group "$1" && group=$row && find_row gshadow "$1" && hidden=$row || return
  userdel ${2:+"$2"} -- "$1" || return
  find_row group "$1" || return
  [ -z "$row" ] && [ -n "$group" ] || return 0
  put_group "$1" "$(part "$group" 3)" "$(others "$1" "$(part "$group" 4)")" "$(part "${hidden:-$group}" 2)" "$(others "$1" "$(part "$hidden" 3)")"
}

# ROW FIELD
part() { printf '%s\n' "$1" | cut -d: -f"$2"; }

# NAME LIST. Prints the list without the name.
others() {
  list=,$2,
  case $list in *,"$1",*) list=${list%%,"$1",*},${list#*,"$1",} ;; esac
  list=${list#,}
  printf '%s\n' "${list%,}"
}

# NAME. Removes a group that the run made, unless somebody has joined it since.
remove_new_group() {
  members=$(show_fields group "$1" 4) || return
  [ -n "$members" ] || { groupdel -- "$1" && return; } || return
  echo "the group $1 has gained the members $members; take them out with gpasswd -d, and roll back again" >&2
  return 1
}

# TABLE NAME ROW
expect_row() {
  find_row "$1" "$2" && [ "$row" = "$3" ] && return
  echo "the line of $2 in /etc/$1 is not as it was" >&2
  return 1
}

# HOME FROM TO, each a uid, or a colon and a gid.
renumber() { [ ! -d "$1" ] || chown -hR --from="$2" -- "$3" "$1/"; }

# PATH FROM TO. The same for one path, which may be a link that leads nowhere.
give_back() { { [ ! -e "$1" ] && [ ! -L "$1" ]; } || chown -h --from="$2" -- "$3" "$1"; }

# FROM TO
expect_moved() {
  [ -e "$1" ] || [ ! -e "$2" ] || return 0
  printf 'the home did not move from %s to %s; finish that by hand, and roll back again\n' "$1" "$2" >&2
  return 1
}

# PATH MODE. Root does not set these bits itself, since the user may have put another program there.
expect_mode() {
  [ -f "$1" ] && [ "$(stat -c %a -- "$1")" != "$2" ] || return 0
  printf '%s had the mode %s, and lost it with its owner; check it, set that with chmod, and roll back again\n' "$1" "$2" >&2
  return 1
}

# TABLE NUMBER [NAME...]. Fails if the number has gone to an account other than those that had it.
expect_free() {
  table=$1 number=$2 && shift 2
  while IFS=: read -r holder _ held _ || [ -n "$holder" ]; do
    [ "$held" = "$number" ] || continue
    for known; do [ "$holder" != "$known" ] || continue 2; done
    printf '%s has been given the number %s in /etc/%s; give it another, and roll back again\n' "$holder" "$number" "$table" >&2
    return 1
  done <"/etc/$table"
}
