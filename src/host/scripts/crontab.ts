import { type Command, sh } from "../../base/shell.ts";

/** The exit code of `list_crontab` for a user who has no crontab. */
export const NO_CRONTAB = 100;

/**
 * Defines `list_crontab [USER]`, which prints a crontab. `crontab -l` exits with 1 whatever is wrong, so only its
 * words tell that there is none. Debian's refuses even root the crontab of a user whom cron.allow leaves out.
 */
export const LIST_CRONTAB: Command = sh`list_crontab() {
{ complaint=$(LC_ALL=C crontab \${1:+-u} \${1:+"$1"} -l 2>&1 >&3); } 3>&1 && return
listed_with=$?
case $complaint in
*'no crontab for'* | *"can't open "*'No such file'*) return ${NO_CRONTAB} ;;
*'The user '*' cannot use this program'*) [ -e "/var/spool/cron/crontabs/$1" ] || return ${NO_CRONTAB} ;;
esac
[ -z "$complaint" ] || printf '%s\\n' "$complaint" >&2
return $listed_with
}
`;
