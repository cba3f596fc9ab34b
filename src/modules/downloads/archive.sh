# shellcheck shell=sh
# Lists and unpacks the archive that is open as descriptor 3. Each open of /dev/fd/3 reads it from its start.

unset TAR_OPTIONS UNZIP UNZIPOPT ZIPINFO ZIPINFOOPT

rb_die() {
  printf '%s\n' "$1" >&2
  exit 1
}

# Opens a file that has no name, and so goes with this process however that ends.
rb_open_nameless() {
  rb_file=$(mktemp -p "${TMPDIR:-/var/tmp}") && exec 3<"$rb_file" && rm -f -- "$rb_file"
}

# Sets rb_format and rb_sum.
rb_identify() {
  [ -s /dev/fd/3 ] || rb_die "it is empty"
  case $(od -An -tx1 -N6 /dev/fd/3) in
  " 1f 8b"*) rb_format=gzip ;;
  " 42 5a 68 3"?" 31 41") rb_format=bzip2 ;;
  " fd 37 7a 58 5a 00") rb_format=xz ;;
  " 28 b5 2f fd"* | " 5"?" 2a 4d 18"*) rb_format=zstd ;;
  " 50 4b 0"[357]" 0"[468]*) rb_format=unzip ;;
  *) rb_format=tar ;;
  esac
  /usr/bin/env "$rb_format" --help >/dev/null 2>&1 </dev/null
  [ $? != 127 ] || rb_die "that needs $rb_format, which is not installed"
  [ "$rb_format" = unzip ] || case $(tar --version 2>&1) in *GNU*) ;; *) rb_die "that needs GNU tar" ;; esac
  rb_sum=$(sha256sum </dev/fd/3) || exit
  rb_sum=${rb_sum%% *}
}

# OPTION... The request defines rb_tar_with, which adds the task's own.
rb_read_tar() {
  [ "$rb_format" = tar ] || set -- "--use-compress-program=$rb_format" "$@"
  export LC_ALL=C
  rb_tar_with -f /dev/fd/3 "$@"
}

# OPTION... The request defines rb_unzip_with, which adds the task's choice of members.
rb_read_zip() {
  export LC_ALL=C.UTF-8
  rb_unzip_with "$@" /dev/fd/3
}

# Prints each member with the numbers of its owners and its sum, and then each with their names.
rb_list_tar() {
  set -- --show-transformed-names --quoting-style=c --utc --full-time
  rb_read_tar -xvv --numeric-owner --to-command='exec sha256sum' "$@" || exit
  # tar takes an archive that is cut between two members for whole.
  [ "$rb_format" != tar ] || [ -z "$(tail -c 512 /dev/fd/3 | od -An -v -tx1 | tr -d ' 0\n')" ] ||
    rb_die "it is cut short"
  echo names
  rb_read_tar -tv "$@"
}

# Prints the members, and then for each a link's target or a sum. unzip prints them with nothing between.
rb_list_zip() {
  rb_listing=$(rb_read_zip -Z -T -s) || rb_die "$rb_listing"
  printf '%s\nsums\n' "$rb_listing"
  { rb_read_zip -p -P '' || echo damaged >&4; } | {
    printf '%s\n' "$rb_listing" | while read -r rb_mode _ _ rb_size _ _ rb_time _; do
      case $rb_time in [0-9]???????.?????[0-9]) ;; *) continue ;; esac
      case $rb_mode in
      l*) head -c "$rb_size" <&5 | od -An -v -tx1 | tr -d ' \n' && echo ;;
      *) head -c "$rb_size" <&5 | sha256sum ;;
      esac
    done
    cat <&5 >/dev/null
  } 5<&0
} 4>&1

rb_list() {
  rb_identify
  echo "$rb_format $rb_sum"
  # Nothing can be made here, whatever tar would do.
  cd /proc || exit
  if [ "$rb_format" = unzip ]; then rb_list_zip; else rb_list_tar; fi
}

# SUM FOLDER UMASK
rb_unpack() {
  rb_identify
  [ "$rb_sum" = "$1" ] || rb_die "the archive now has the SHA-256 $rb_sum, and the plan has $1"
  cd -- "$2" && umask "$3" || exit
  if [ "$rb_format" = unzip ]; then rb_read_zip -qq -o -P ''; else rb_read_tar -x; fi
}
