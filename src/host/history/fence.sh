# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with lock.sh and receipts.sh.
# Whoever takes a run over writes its own name in the file `driver` beside the receipts. No other driver's
# change begins after that, even if it has the lock again.

# Fails, with the status "fenced", if another driver has taken the run over.
rb_may_drive() {
  for rb_path in "$rb_memory/driver" ${rb_receipts:+"$rb_receipts/driver"}; do
    [ -s "$rb_path" ] || continue
    read -r rb_line <"$rb_path"
    [ "$rb_line" = "$rb_driver" ] || { rb_status=fenced && return 1; }
    return 0
  done
}

# For rb_bounded. Fences the other drivers out, and prints the names of the receipts that were begun,
# and of the file that says the run's temporary fixes are to stay.
rb_fence() {
  rb_fenced=
  for rb_folder in "$rb_disk" "$rb_memory"; do
    # Every driver's name has the same length, so a second one needs no new room.
    rb_own "$rb_folder" && echo "$rb_driver" 1<>"$rb_folder/driver" && rb_fenced=1
    for rb_path in "$rb_folder"/[0-9]*; do
      case ${rb_path##*/} in *.old | *.out | *.err | *.new | *.list | *.values) continue ;; esac
      [ ! -f "$rb_path" ] || ! read -r rb_key _ <"$rb_path" || [ "$rb_key" != started ] || echo "${rb_path##*/}"
    done
  done
  [ ! -e "$rb_disk/kept" ] || echo kept
  [ -n "$rb_fenced" ] && { sync -- "$rb_disk/driver" "$rb_disk" 2>/dev/null || :; }
}
