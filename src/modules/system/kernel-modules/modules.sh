# shellcheck shell=sh

# NAME [PARAMETERS]
show_module() {
  listed=$(lsmod) || return
  case "
$listed" in *"
$1 "*) ;; *) echo unloaded && return ;; esac
  if [ $# = 1 ] || [ "$(show_parameters "$1")" = "$2" ]; then echo loaded; else echo 'loaded with other parameters'; fi
}

# NAME. Prints the parameters that can be read, one NAME=VALUE a line.
show_parameters() {
  for file in "/sys/module/$1/parameters"/*; do
    if value=$(cat -- "$file" 2>/dev/null); then printf '%s=%s\n' "${file##*/}" "$value"; fi
  done
}

# NAME HELPER... Unloads a module, and then those that were loaded for it and that nothing else has come to use.
unload_module() {
  rmmod -- "$1" || return
  shift
  for helper; do rmmod -- "$helper" 2>/dev/null || :; done
}

# NAME PARAMETERS. Not every value that a module shows can be given to it, so only those that differ are.
load_module_again() {
  name=$1 wanted=$2
  modprobe -- "$name" || return
  now=$(show_parameters "$name")
  [ "$now" != "$wanted" ] || return 0
  set --
  while IFS= read -r parameter; do
    case "
$now
" in *"
$parameter
"*) ;; *) set -- "$@" "$parameter" ;; esac
  done <<END
$wanted
END
  rmmod -- "$name" && { modprobe -- "$name" "$@" || modprobe -- "$name"; }
}
