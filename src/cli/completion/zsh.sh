# shellcheck shell=bash disable=SC2154 # It has no dialect for zsh.
# runbook answers with "files" or "words", and then the ways in which the last word could end.
_runbook() {
  local kind ending
  local -a whole open
  {
    read -r kind
    while read -r ending; do
      if [[ $ending == *= ]]; then open+=("$PREFIX$ending"); else whole+=("$PREFIX$ending"); fi
    done
  } < <("${words[1]/#\~/$HOME}" completion zsh --line "${words[*]:0:$((CURRENT - 1))} $PREFIX" 2>/dev/null)
  compadd -Q -a whole
  compadd -Q -S '' -a open
  if [[ $kind == files ]]; then _files; fi
}
compdef _runbook runbook
