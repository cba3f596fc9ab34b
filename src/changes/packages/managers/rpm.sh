# shellcheck shell=sh

config_files() {
  rpm -q --qf '[%{FILEFLAGS:fflags} %{FILEDIGESTS} %{FILENAMES}\n]' -- "$@" | grep -E '^[a-z]*c[a-z]* [0-9a-f]{32,} '
}
