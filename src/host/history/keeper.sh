# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with protocol.sh.
# A keeper's copies of runs, for rb_bounded. Each run has a folder, whose one-line file `head` says how much
# of the journal counts and which file holds the rest of the run. Writing it commits an addition.

# PATH... Prints the type and mode, owner and name of each, and of every folder above the first, then a NUL.
rb_print_owners() {
  for rb_path in "$1" "$(cd -P -- "$1" && echo "$PWD")"; do
    while [ -n "$rb_path" ]; do
      rb_path=${rb_path%/*}
      set -- "$@" "$rb_path/"
    done
  done
  stat -c '%f %u %n' -- "$@" && printf '\0'
}

# HEAD... Prints them, and a line "?" if one could not be read, or was pruned meanwhile. A crash can leave
# NULs in a file, and one here would end the list.
rb_print_heads() {
  [ -e "$1" ] || [ "$#" != 1 ] || return 0
  { cat -- "$@" || printf '\n?\n'; } | tr '\0' '?'
}

# HISTORY SECONDS. Waits for a prune to end, and holds off the next. A prune lists its runs after removing them.
rb_await_prune() {
  [ ! -r "$1" ] || { exec 8<"$1" && flock -s -w "$2" 8; } || :
}

# HISTORY [names]. Prints its owners, every head, a NUL and the runs that were pruned last. With `names`, a
# line "has RUN" for each run comes before the heads, which tells whose head is missing from them.
rb_list_history() {
  rb_folder=$1
  until [ -d "$rb_folder/" ]; do rb_folder=${rb_folder%/*}; done
  if [ ! -x "$rb_folder/" ] || { [ "$rb_folder" = "$1" ] && [ ! -r "$1" ]; }; then
    echo "$rb_folder cannot be read" >&2
    return 1
  fi
  rb_print_owners "$rb_folder/" || return
  [ "$rb_uid" = 0 ] || [ ! -d /var/lib/runbook ] || echo root
  [ "$rb_folder" = "$1" ] || return 0
  cd -- "$1" || return
  rb_allow 0
  # A keeper that is slow with its first listing is taken for dead.
  if [ -z "$2" ]; then rb_await_prune . 0.5; else rb_await_prune . 5; fi
  # The pattern for the heads passes over a folder that this user may not enter.
  [ "$rb_uid$2" = 0 ] || for rb_path in *; do
    if [ -d "$rb_path" ] && [ ! -x "$rb_path" ]; then
      echo "has $rb_path"
    elif [ -n "$2" ] && [ -s "$rb_path/head" ]; then
      echo "has $rb_path"
    fi
  done
  set -- ./*/head
  if [ "$#" -le 5000 ]; then
    rb_print_heads "$@" || return
  else
    # So many names could pass the kernel's limit on arguments, and no run would be listed.
    for rb_line in 0 1 2 3 4 5 6 7 8 9 a b c d e f g h i j k l m n o p q r s t u v w x y z; do
      rb_print_heads ./*"$rb_line"/head || return
    done
  fi
  printf '\0'
  [ ! -f pruned ] || cat pruned
}

# HISTORY RUN [after-prune]
rb_print_head() {
  [ -z "$3" ] || rb_await_prune "$1" 5
  [ ! -e "$1/$2/head" ] || cat -- "$1/$2/head"
}

# HISTORY. Prints the runs that were pruned before those in the listing.
rb_list_older_pruned() {
  rb_allow 0
  [ ! -f "$1/pruned-older" ] || cat -- "$1/pruned-older"
}

# HISTORY RUN. Prints its owners, its head, its other files and its journal, with a NUL between them.
rb_fetch_run() {
  exec 8<"$1/$2" && flock -s 8 && read -r rb_line <"$1/$2/head" || return
  # shellcheck disable=SC2086 # Fields without spaces.
  set -- "$1/$2" $rb_line
  rb_print_owners "$1" "$1/head" "$1/journal.jsonl" "$1/copies-$7" || return
  rb_allow 0
  printf '%s\0' "$rb_line"
  cat -- "$1/copies-$7" && printf '\0' && exec head -c "$3" -- "$1/journal.jsonl"
}

# HISTORY RUN EXPECTED HEAD OFFSET. Has the journal go on from OFFSET with what the request's rb_content
# prints, if the run's head is still EXPECTED. The request may also define rb_copies. Prints the head.
rb_keep_run() {
  umask 077
  rb_folder=$1/$2 rb_line=
  [ -d "$rb_folder" ] || mkdir -p -- "$rb_folder" || return
  # shellcheck disable=SC3067 # dash, bash and busybox all have -O.
  if [ -L "$rb_folder" ] || [ ! -O "$rb_folder" ] || [ ! -O "$1" ] || [ ! -O "${1%/*}" ]; then
    echo "$rb_folder belongs to another user" >&2
    return 1
  fi
  cd -- "$rb_folder" && exec 8<. && flock 8 || return
  rb_allow 0
  [ ! -s ./head ] || read -r rb_line <./head || [ -n "$rb_line" ] || return
  [ "$rb_line" = "$3" ] || { echo "$rb_line" && return; }
  rb_old=copies-${3##* } rb_new=copies-${4##* }
  if [ "$rb_new" != "$rb_old" ] || [ "$5" = 0 ]; then
    { rb_copies >"$rb_new" && sync -- "$rb_new"; } || { rm -f -- "$rb_new" && return 1; }
  fi
  [ "$5" != 0 ] || [ ! -e journal.jsonl ] || mv -f journal.jsonl "replaced-$$.jsonl" || return
  rb_content | dd of=journal.jsonl bs=65536 seek="$5" oflag=seek_bytes conv=notrunc,fsync status=none || return
  # Every head has the same length, so this needs no new room and leaves no gap.
  echo "$4" 1<>./head && sync -- ./head . .. || return
  [ "$rb_new" = "$rb_old" ] || [ -z "$3" ] || rm -f -- "$rb_old"
  echo "$4"
}

# HISTORY MOST "RUN LENGTH TIME"... Removes runs, and lists them, so that no machine sends them again.
# Past MOST, lines move to `pruned-older`. The one with the latest id stays too, as a bound for the ids there.
rb_prune_history() {
  umask 077
  mkdir -p -- "$1" && cd -- "$1" && exec 8<. && flock 8 || return
  rb_allow 0
  rb_most=$2
  shift 2
  # The runs go first, as that makes room on a full disk.
  for rb_line; do
    shift
    # One that is gone has been listed by whoever removed it.
    [ ! -e "${rb_line%% *}" ] || set -- "$@" "$rb_line"
    rm -rf --one-file-system -- "${rb_line%% *}" || return
  done
  [ "$#" != 0 ] || return 0
  { [ ! -f pruned ] || cat pruned && printf '%s\n' "$@"; } >pruned.new || return
  rb_line=$(wc -l <pruned.new) || return
  if [ "$rb_line" -gt "$rb_most" ]; then
    # A write that a full disk cut short has left half a line.
    { echo && head -n $((rb_line - rb_most)) pruned.new; } >>pruned-older && sync pruned-older &&
      rb_line=$(head -n $((rb_line - rb_most)) pruned.new | LC_ALL=C sort | tail -n 1) && [ -n "$rb_line" ] &&
      { echo "$rb_line" && tail -n "$rb_most" pruned.new; } >pruned.last && mv -f pruned.last pruned.new || return
  fi
  sync pruned.new && mv -f pruned.new pruned
}
