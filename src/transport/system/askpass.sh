#!/bin/sh
# ssh runs this to ask a question. The question goes to runbook on standard error, and the answer
# comes back through a named pipe, so it is never in a file, an argument or the environment.

# A notice, such as "touch the key", needs no answer.
[ "${SSH_ASKPASS_PROMPT-}" = none ] && exit 0

pipe=${0%/*}/$$
mkfifo -m 600 "$pipe" || exit 1
# shellcheck disable=SC2094 # Holding the writing end keeps the open for reading from blocking.
exec 3<>"$pipe" 4<"$pipe"
printf '\n%s %s %s\n' "$RUNBOOK_ASKPASS" "$$" "$(printf %s "$1" | tr '\r\n' '  ')" >&2

# After this first line runbook is the only writer, so the wait ends if runbook does.
read -r _ <&4
exec 3>&-
rm -f "$pipe"
IFS= read -r answer <&4 || exit 1
printf '%s\n' "$answer"
