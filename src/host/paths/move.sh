# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with the other scripts.
# Removes a path into the backups, and puts it back: by a rename on their disk, and by a copy on another.

# FROM TO TEMPORARY. TO appears only once it is whole.
rb_copy() {
  rb_copied=$3
  if rb_has_acl "${3%/*}/"; then
    # cp since 9.2 leaves on what a copy inherits from a default ACL. Unpacking a folder drops that ACL.
    mkdir -- "$3" || return
    rb_tar --no-recursion -C /proc/self -cf - . | rb_tar --acls -C "$3" -xf -
    chmod 700 -- "$3"
    rb_copied=$3/copy
  fi
  # Without this option, cp leaves out an attribute that it cannot set, and says nothing.
  rb_option=--preserve=xattr
  rb_cp_has_xattrs || rb_option=-a
  cp -a $rb_option -- "$1" "$rb_copied" && sync -f -- "${3%/*}/" && mv -T -- "$rb_copied" "$2"
  set -- $? "$3"
  rb_erase "$2"
  return "$1"
}

# PATH EXPECTED BACKUP
rb_remove() {
  rb_holds "$1" "$2" && rb_has_no_mount "$1" || return
  rb_own "$rb_disk" || rb_fail no-backup || return
  if rb_same_disk "$1" "$3"; then
    if ! mv -T -- "$1" "$3"; then
      # On some file systems, mv copies and deletes after all.
      [ ! -e "$3" ] || rb_status=torn
      return 1
    fi
    # The time of its birth tells it from another path that is made in its place.
    echo "born $rb_born" >>"$rb_receipt" || :
    return
  fi
  rb_copy "$1" "$3" "$3.part" || rb_fail no-backup || return
  if ! { rb_has_no_mount "$1" && rb_begin_steps "$rb_disk"; }; then
    rb_erase "$3"
    return 1
  fi
  rm -rf --one-file-system -- "$1" || rb_fail torn
}

# PATH BACKUP TEMPORARY MERGE [NAME TWIN]... With MERGE, a part of the path is there already, and stays.
# Each NAME, which is added to the path, was a hard link of its TWIN.
rb_put_back() {
  if [ -z "$4" ]; then
    rb_holds "$1" absent && rb_read_mounts || return
    if rb_same_disk "$2" "$1"; then
      mv -T -- "$2" "$1" && return
      [ ! -e "$1" ] || rb_status=torn
      return 1
    fi
  fi
  rb_has_no_mount "$1" || return
  [ $# = 4 ] && [ -z "$4" ] || rb_begin_steps || return
  # A file that is only linked again needs no room.
  rb_relink_all "$@"
  rb_merge "$2" "$1" "${3##*/}" && rb_relink_all "$@" && return
  [ ! -e "$1" ] || rb_status=torn
  return 1
}

# FROM TO NAME. Copies what is missing in TO, through temporary paths of that name.
rb_merge() {
  if [ ! -e "$2" ] && [ ! -L "$2" ]; then
    rb_copy "$1" "$2" "${2%/*}/$3"
  elif [ -d "$1" ] && [ ! -L "$1" ] && [ -d "$2" ] && [ ! -L "$2" ]; then
    rb_erase "$2/${3%%.undo*}".undo*
    set -- "$1" "$2" "$3" 0
    for rb_entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
      [ -e "$rb_entry" ] || [ -L "$rb_entry" ] || continue
      rb_merge "$rb_entry" "$2/${rb_entry##*/}" "$3" || set -- "$1" "$2" "$3" 1
    done
    return "$4"
  fi
}

# Takes the arguments of rb_put_back. A link that cannot be made shows when the undo is read back.
rb_relink_all() {
  rb_top=$1 rb_backup=$2 rb_temporary=${3##*/}
  shift 4
  while [ $# -gt 0 ]; do
    rb_name=$rb_top$1
    # shellcheck disable=SC3013 # dash, bash and busybox all have -ef.
    if [ -d "${rb_name%/*}/" ] && [ ! "$rb_name" -ef "$2" ] && rb_is_copy "$2" "$rb_backup$1" &&
      { [ ! -e "$rb_name" ] || rb_is_copy "$rb_name" "$2"; }; then
      rb_hard_link "$2" "$rb_name" "${rb_name%/*}/$rb_temporary"
    fi
    shift 2
  done
}

# FILE FILE
rb_is_copy() {
  [ -f "$1" ] && [ ! -L "$1" ] && [ "$(stat -c '%f %u %g' -- "$1")" = "$(stat -c '%f %u %g' -- "$2")" ] &&
    [ "$(sha256sum <"$1")" = "$(sha256sum <"$2")" ]
}

# TWIN PATH TEMPORARY [EXPECTED]
rb_hard_link() {
  [ -z "$4" ] || rb_holds "$2" "$4" || return
  ln -T -- "$1" "$3" && mv -fT -- "$3" "$2" && return
  rm -f -- "$3"
  return 1
}
