# shellcheck shell=sh disable=SC2154
# Given folder. A file that can be executed gives its output.
for path in "$folder"/*.fact; do
  [ -e "$path" ] || continue
  section "file $path"
  if [ -x "$path" ]; then "$path"; else cat -- "$path"; fi
  code=$?
  section "code $path"
  echo $code
done
