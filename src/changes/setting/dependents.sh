# shellcheck shell=sh

# UNIT. Prints the units that systemd stops along with it, directly or through others, and that do not run.
# systemd unloads a stopped unit and forgets what it required, so every unit is asked, and not only this one.
stopped_dependents() {
  set -f
  names=$(systemctl show -p Id -- "$1") && found=" ${names#Id=} " &&
    files=$(systemctl list-unit-files --type=service,socket,timer,path,target,mount --no-legend --full) &&
    loaded=$(systemctl list-units --all --plain --type=service,socket,timer,path,target,mount --no-legend --full) || return
  names=$(printf '%s\n%s\n' "$files" "$loaded" | while read -r name _; do
    case $name in *@.*) ;; *.*) printf '%s\n' "$name" ;; esac
  done | sort -u)
  # shellcheck disable=SC2086 # One word for each unit.
  shown=$(systemctl show -p Id,ActiveState,Type,RemainAfterExit,Requires,Requisite,BindsTo,PartOf -- $names) || return
  units=$(printf '%s\n\n' "$shown" | one_line_each)
  until [ "$found" = "${before-}" ]; do
    before=$found
    while read -r id state needs; do
      for need in $needs; do
        case $found in
        *" $id "*) ;;
        *" $need "*)
          found="$found$id "
          case $state in inactive | failed) printf '%s\n' "$id" ;; esac
          ;;
        esac
      done
    done <<END
$units
END
  done
}

# Turns the paragraphs of `systemctl show` into lines of "ID STATE NEEDS...". A job is not meant to keep running.
one_line_each() {
  while IFS='=' read -r key value; do
    case $key in
    Id) id=$value ;;
    ActiveState) state=$value ;;
    Type) type=$value ;;
    RemainAfterExit) remains=$value ;;
    "")
      [ "$type.$remains" != oneshot.no ] || state=job
      printf '%s %s%s\n' "$id" "$state" "$needs"
      type='' needs=''
      ;;
    *) needs="$needs $value" ;;
    esac
  done
}
