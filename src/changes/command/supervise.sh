# shellcheck shell=sh
# shellcheck disable=SC2154 # rb_folder, rb_seconds, rb_most, rb_shell and rb_code are set before it.
# Runs one job, in a session of its own. While any of its processes lives, the folder's `lock` is held.
# It leaves `end` with the exit code, or `late` if it was killed at its time limit.

exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>"$rb_folder/lock" || exit
flock 9 || exit
echo "$$" >"$rb_folder/pid" || exit
echo started
exec >/dev/null 2>&1

(
  while [ ! -e "$rb_folder/end" ] && [ -d "$rb_folder" ]; do
    [ "$rb_seconds" -gt 0 ] || { : >"$rb_folder/late"; kill -KILL 0; }
    sleep 1
    rb_seconds=$((rb_seconds - 1))
  done
) 9>&- &

rb_keep() {
  head -c "$rb_most" >"$rb_folder/$1" || : >"$rb_folder/$1.lost"
  cat >/dev/null
}

{
  {
    printf '%s\n' "$rb_code" | "$rb_shell" 2>&1 >&3 3>&-
    echo "$?" >"$rb_folder/code"
  } | rb_keep stderr
} 3>&1 | rb_keep stdout
mv -f "$rb_folder/code" "$rb_folder/end"
