# shellcheck shell=sh

config_files() {
  # rpm names a package that it cannot find on its standard output.
  listed=$(rpm -q --qf '[%{FILEFLAGS:fflags} %{FILEDIGESTS} %{FILENAMES}\n]' -- "$@") ||
    { printf '%s\n' "$listed" | grep '^package ' >&2; return 1; }
  printf '%s\n' "$listed" | sed -En '/^[a-z]*c[a-z]* [0-9a-f]{32,} /p'
}
