# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with the other scripts.
# Gives a file new content: by a rename, or in place where a rename would harm it.

# PATH EXPECTED TEMPORARY BACKUP SUM MODE OWNER WANTED RECORD ORIGINAL. The request defines rb_content and
# rb_validate. MODE and OWNER are given if they change; WANTED is "MODE UID GID", for a file that exists.
# An undo gives ORIGINAL, the backup that rb_content prints.
rb_write() {
  rb_new=$3 rb_in_place='' rb_attrs=''
  [ "$2" = absent ] || [ -w "${1%/*}/" ] || rb_new=$rb_receipt.new
  rb_find_attributes "$9"
  if rb_back_up "$@"; then
    if rb_stage "$@"; then
      rb_replace "$@" && return
    elif [ -n "${10}" ] && [ "$2" != absent ]; then
      # The disk has filled since the edit. The backup is whole, so the file can be written from that.
      rm -f -- "$rb_new"
      rb_status=ended
      { [ -z "$4" ] || sync -- "$4" "$rb_disk"; } && rb_has_sum "${10}" "$5" && rb_holds "$1" "$2" &&
        rb_write_in_place "${10}" "$1" "$8" "$3" && return
    fi
  fi
  rm -f -- "$rb_new"
  [ "$rb_status" = torn ] || [ -z "$4" ] || rm -f -- "$4"
  return 1
}

# FILE SUM
rb_has_sum() {
  case $(sha256sum <"$1") in "$2"*) ;; *) rb_fail unwritable ;; esac
}

# FILE SUM. For content that the host got from elsewhere.
rb_is_planned() {
  rb_line=$(sha256sum <"$1") || return
  [ "${rb_line%% *}" != "$2" ] || return 0
  echo "what arrived has the SHA-256 ${rb_line%% *}, and the plan has $2" >&2
  return 1
}

# Takes the arguments of rb_write.
rb_back_up() {
  if [ -n "$4" ] && ! { rb_own "$rb_disk" && cat -- "$1" >"$4"; }; then
    rb_holds "$1" "$2" && rb_fail no-backup
    return
  fi
  [ "$2" = absent ] || rb_record_attributes "$1"
}

# Takes the arguments of rb_write. Writes, validates and syncs the new file.
rb_stage() {
  rb_source=
  [ "$2" = absent ] || rb_source=$1
  case $rb_found in *.attrs) rb_source=$rb_found ;; esac
  if [ -n "$rb_source" ]; then
    # install drops the ACL that a new file inherits from its folder, which cp since 9.2 would leave on.
    install -m 600 /dev/null "$rb_new" && rb_content >"$rb_new"
  else
    set -C
    rb_content >"$rb_new"
  fi || { set +C && rb_fail unwritable; } || return
  set +C
  if [ -z "$rb_source" ]; then
    rb_set_attributes "$rb_new" "$6" "$7" || return
  else
    rb_stage_attributes "$6" "$7" "$8" 2>/dev/null
  fi
  rb_validate "$rb_new" || rb_fail invalid || return
  rb_status=ended
  sync -- "$rb_new" ${4:+"$4" "$rb_disk"} || rb_fail unwritable
}

# MODE OWNER WANTED. Gives the new file the attributes of rb_source. If cp cannot, only a write in place keeps them.
rb_stage_attributes() {
  rb_set_attributes "$rb_new" "" "$2" && rb_copy_attributes "$rb_source" "$rb_new" ${2:+ownership} &&
    rb_set_attributes "$rb_new" "$1" "" && return
  ! rb_has_acl "$rb_source" && ! rb_may_have "$rb_source" "" || rb_in_place=1
  rb_line=${3#* }
  rb_set_attributes "$rb_new" "${3%% *}" "${rb_line% *}:${rb_line#* }"
}

# Takes the arguments of rb_write. Checks the sums, and puts the new file in the old one's place.
rb_replace() {
  if [ "$2" = absent ]; then
    rb_has_sum "$rb_new" "$5" && rb_holds "$1" absent && mv -T -- "$rb_new" "$1" || return
    sync -- "${1%/*}/" || :
    return
  fi
  [ -f "$1" ] && [ ! -L "$1" ] || rb_fail stale || return
  rb_sum=${2##* }
  case $(sha256sum -- "$1" "$rb_new" ${4:+"$4"}) in
  *"$rb_sum  "*"$5  "*${4:+"$rb_sum  "}*) ;;
  *) rb_holds "$1" "$2" && rb_fail unwritable || return ;;
  esac
  rb_line=${2% *}
  case $(stat -c 'file %a %u %g %h' -- "$1" "$rb_new") in
  "$rb_line 1"?"file $8 1")
    if [ -z "$rb_in_place" ] && [ "$rb_new" = "$3" ] && mv -fT -- "$3" "$1" 2>/dev/null; then
      sync -- "${1%/*}/" || :
      return
    fi
    ;;
  "$rb_line "*) ;;
  *) rb_fail stale || return ;;
  esac
  # A rename would fail on a bind mount, or lose hard links, the owner or an attribute.
  rb_write_in_place "$rb_new" "$1" "$8" "$3" && rm -f -- "$rb_new"
}

# FROM PATH WANTED TEMPORARY
rb_write_in_place() {
  (: >>"$2") || rb_fail unwritable || return
  rb_guard_capability "$2" || return
  stat -c 'links %h %i' -- "$2" >>"$rb_receipt"
  rb_begin_steps "$rb_source" || return
  rb_overwrite "$1" "$2"
  rb_written=$?
  # The write has cleared any capability, and for users other than root the set-id bits.
  if [ $rb_written = 0 ] && ! rb_has_attributes "$2" "$3"; then
    rb_line=${3#* }
    rb_set_attributes "$2" "" "${rb_line% *}:${rb_line#* }"
  fi
  [ -z "$rb_source" ] || rb_copy_attributes "$rb_source" "$2" ownership || rb_fail torn || return
  [ $rb_written = 0 ] || rb_fail torn || return
  rb_has_attributes "$2" "$3" || { chmod "${3%% *}" -- "$2" && rb_has_attributes "$2" "$3"; } || rb_fail torn
}

# FROM TO. Takes the new room first, so that a full disk leaves the old bytes whole.
rb_overwrite() {
  rb_size=$(wc -c <"$2") || return
  if ! { tail -c "+$((rb_size + 1))" -- "$1" >>"$2" && sync -- "$2"; }; then
    truncate -s "$rb_size" -- "$2"
    return 1
  fi
  cat -- "$1" 1<>"$2" && truncate -s "$(wc -c <"$1")" -- "$2" && sync -- "$2"
}
