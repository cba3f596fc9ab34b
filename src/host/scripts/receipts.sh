# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with protocol.sh.
# A change runs only in the process that creates its receipt, so a request can be sent any number of
# times. The lines of a receipt: started PID START, in-place, ended CODE STATUS and closed, or cancelled.

# Set once the disk's folder has not answered. New changes then keep their receipts in memory. That is
# safe because a change is only ever sent again to a new shell, which looks on the disk.
rb_disk_hung=

# FOLDER. Makes a private folder, and fails unless this user owns it and its parent: below /var/tmp
# or /dev/shm, another user could have made them first.
rb_own() {
  [ -d "$1" ] || (umask 077 && exec mkdir -p "$1") || return
  # shellcheck disable=SC3067 # dash, bash and busybox all have -O.
  [ -O "${1%/*}" ] && [ -O "$1" ]
}

# ID. Sets rb_receipt.
rb_find() {
  for rb_receipt in "$rb_memory/$1" ${rb_receipts:+"$rb_receipts/$1"}; do
    [ ! -s "$rb_receipt" ] || return 0
  done
  return 1
}

# ID LINE. Fails if the receipt exists already, or there is no room for it.
rb_claim() {
  rb_find "$1" && return 1
  for rb_folder in ${rb_receipts:+"$rb_receipts"} "$rb_memory"; do
    rb_receipt=$rb_folder/$1
    rb_own "$rb_folder" || continue
    set -C
    echo "$2" >"$rb_receipt" && set +C && return
    set +C
    [ ! -s "$rb_receipt" ] || return 1
    rm -f "$rb_receipt"
  done 2>/dev/null
  return 1
}

# LINE. Adds to the receipt, or, if its disk has filled since, to a second part in memory.
rb_note() {
  echo "$1" >>"$rb_receipt" || { rb_own "$rb_memory" && echo "$1" >>"$rb_memory/${rb_receipt##*/}.more"; }
} 2>/dev/null

# ID BOOT WORK... Makes a change, unless it was tried before, and says how it ended.
# After a restart, a missing receipt proves nothing, so then nothing is run.
rb_change() {
  rb_receipts=$rb_disk
  [ -z "$rb_disk_hung" ] || rb_receipts=
  rb_supervised rb_claim_and_work "$@"
  rb_code=$?
  if [ "$rb_status" = broken ]; then
    rb_supervised rb_cancel_and_report "$1" "$2"
    rb_code=$?
    # The change may have begun, which a refusal would deny.
    [ "$rb_status" != refused ] || rb_status=broken
    [ "$rb_status" != hung ] || rb_stage=working
  fi
  rb_explain_hang "$rb_code"
}

# ID BOOT. Says how a change ended, and cancels it if it has not begun.
rb_settle() {
  rb_be_frugal
  rb_receipts=$rb_disk
  rb_supervised rb_cancel_and_report "$1" "$2"
  rb_explain_hang $?
}

rb_claim_and_work() {
  rb_may_drive || return
  rb_id=$1 rb_id_boot=$2
  rb_process self
  rb_self=$rb_identity
  if [ "$2" = "$rb_boot" ] && rb_claim "$1" "started $rb_self"; then
    rb_tell_shell working || exit
    rb_tree_record=$rb_stuck.$1
    rb_allow 0
    shift 2
    "$@"
    rb_tree_record=
    rb_note closed
  fi
  rb_report "$rb_id" "$rb_id_boot"
}

rb_cancel_and_report() {
  rb_may_drive || return
  rb_self=
  [ "$2" != "$rb_boot" ] || rb_claim "$1" cancelled
  rb_report "$1" "$2"
}

# CODE. Turns the status "hung" into "hung-STAGE", or "hung-STAGE-store" if the disk's folder is why.
rb_explain_hang() {
  [ "$rb_status" = hung ] || return "$1"
  rb_hang=hung-${rb_stage:-claiming}
  rb_status=ended
  rb_time_limit 1 1
  # A name that was never looked up is in no cache.
  rb_bounded test -e "$rb_disk/none-$rb_now"
  [ "$rb_status" != hung ] || rb_disk_hung=1 rb_hang=$rb_hang-store
  rb_status=$rb_hang
  return 1
}

# ID. Sets rb_status and rb_code, rb_worker to the process that made the receipt, rb_task to the command
# that it started, and rb_closed once nothing more is written.
rb_read_receipt() {
  rb_status=doubt rb_code=0 rb_worker='' rb_task='' rb_closed=''
  for rb_path in "$rb_receipt" "$rb_memory/$1.more"; do
    [ ! -s "$rb_path" ] || while read -r rb_key rb_first rb_second; do
      case $rb_key in
      started) rb_task=${rb_worker:+$rb_first $rb_second} rb_worker=${rb_worker:-$rb_first $rb_second} ;;
      ended) rb_code=$rb_first rb_status=$rb_second rb_task='' ;;
      cancelled | in-place) rb_status=$rb_key ;;
      closed) rb_closed=1 ;;
      esac
    done <"$rb_path"
  done
}

# ID. Whether the watchdog has killed the change, and a process of it has not died.
rb_is_stuck() {
  for rb_path in "$rb_stuck.$1"-*; do
    # shellcheck disable=SC3067 # dash, bash and busybox all have -O.
    [ ! -O "$rb_path" ] || ! rb_has_survivor "$rb_path" || return 0
  done
  return 1
}

# ID. Reads the receipt once its change is over. Fails if that is stuck.
rb_await() {
  rb_tries=0 rb_waiting=
  while rb_read_receipt "$1" && [ -z "$rb_closed" ] && [ "$rb_worker" != "$rb_self" ]; do
    if rb_is_stuck "$1"; then
      [ $((rb_tries += 1)) -le 10 ] || return 1
    elif ! rb_running "$rb_worker"; then
      # It may have written more, and ended, after the receipt was read.
      rb_read_receipt "$1"
      rb_running "$rb_task" || break
    fi
    # The change has a time limit of its own, and then a few seconds in which to end.
    [ -n "$rb_waiting" ] || { rb_waiting=1 && rb_tell_shell waiting && rb_allow $((rb_seconds + 10)); }
    rb_pause
  done
}

# ID BOOT. Waits for a change, and replies with its output, exit code and status. With "doubt", the
# code is 3 if it is certain that no command was started.
rb_report() {
  if ! rb_find "$1"; then
    [ "$2" = "$rb_boot" ] && rb_status=no-room || rb_status=doubt
    return
  fi
  if [ "$2" != "$rb_boot" ]; then
    rb_read_receipt "$1"
  elif ! rb_await "$1"; then
    rb_status=stuck
    echo "${rb_identity% *}"
    return
  elif [ "$rb_status$rb_task" = doubt ]; then
    rb_code=3
  fi
  rb_print_output "$1.out"
  rb_print_output "$1.err" >&2
  return "$rb_code"
}

# NAME. What is still in memory is whole, where a copy on the disk may not be.
rb_print_output() {
  rb_path=$rb_memory/$1
  [ -e "$rb_path" ] || rb_path=${rb_receipt%/*}/$1
  # A slow link takes its time.
  [ ! -s "$rb_path" ] || { rb_allow 25 && cat "$rb_path"; }
}

# WORK... Runs a function in paths/ for rb_change. That function says in rb_status why it failed.
rb_edit() {
  trap '' PIPE
  umask 077
  "$@"
  rb_note "ended $? $rb_status"
}

# FILE... Writes what the request's rb_content prints to the first of these that has room.
rb_save() {
  umask 077
  for rb_path; do
    rb_own "${rb_path%/*}" || continue
    rb_content >"$rb_path" && sync -- "$rb_path" && return
    rm -f -- "$rb_path"
  done
  return 1
}
