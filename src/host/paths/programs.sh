# shellcheck shell=sh
# Busybox's shell prefers its built-in programs to the host's, and those lack options. Only for a subshell.
for rb_program in chmod chown cp find head mktemp mv od readlink rm rmdir stat sync tail tar tee unzip; do
  eval "$rb_program() { /usr/bin/env $rb_program \"\$@\"; }"
done
