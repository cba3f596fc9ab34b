# shellcheck shell=sh
# Looks at a download without keeping it. Each fact is a line on standard error that starts with "rb-".

# NAME COMMAND... Passes its input on, and says what the command makes of it.
rb_tap() {
  rb_name=$1
  shift
  { tee /dev/fd/4 | { rb_line=$("$@") && echo "rb-$rb_name $rb_line" >&2; }; } 4>&1
}

# BYTES ALGORITHM. Prints the start of its input, and tells its size and sums.
rb_measure() {
  rb_tap size wc -c | rb_tap sha1 sha1sum | rb_tap sha256 sha256sum | {
    case $2 in sha1 | sha256) cat ;; *) rb_tap "$2" "$2sum" ;; esac
  } | { head -c "$1" && cat >/dev/null; }
}
