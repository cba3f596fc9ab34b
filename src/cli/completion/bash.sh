# shellcheck shell=bash
# runbook answers with "files" or "words", and then the ways in which the last word could end.
_runbook() {
  local kind ending
  COMPREPLY=()
  {
    read -r kind
    while read -r ending; do COMPREPLY+=("$2$ending"); done
  } < <("${1/#\~/$HOME}" completion bash --line "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  if [[ $kind == files ]]; then
    compopt -o filenames
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
  fi
  if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace; fi
}
complete -F _runbook runbook
