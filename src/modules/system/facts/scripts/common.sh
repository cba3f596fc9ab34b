# shellcheck shell=sh
section release
if [ -r /etc/os-release ]; then show /etc/os-release; else show /usr/lib/os-release; fi
section product
[ ! -L /etc/products.d/baseproduct ] || readlink -f /etc/products.d/baseproduct
section debian
show /etc/debian_version
section uname
uname -snrm
section fqdn
briefly hostname -f
section date
date '+%s %z %Z'
section uptime
show /proc/uptime
section init
show /proc/1/comm
for path in /run/systemd/system /etc/init.d; do [ ! -e $path ] || echo $path; done
section user
id
section memory
cat /proc/meminfo
section processors
grep -E '^(processor|physical id|cpu cores|siblings)' /proc/cpuinfo
section route
admin ip -4 route show default
section addresses
admin ip -o -4 address show
section links
admin ip -o link show
section environment
base64 "/proc/self/environ"
