# shellcheck shell=sh
section release
if [ -r /etc/os-release ]; then show /etc/os-release; else show /usr/lib/os-release; fi
section product
[ ! -L /etc/products.d/baseproduct ] || readlink -f /etc/products.d/baseproduct
section debian
show /etc/debian_version
section uname
uname -snrm || failed uname
section fqdn
briefly hostname -f
section date
date '+%s %z %Z' || failed date
section uptime
show /proc/uptime || failed uptime
section init
show /proc/1/comm
for path in /run/systemd/system /etc/init.d; do [ ! -e $path ] || echo $path; done
section user
id || failed user
section memory
cat /proc/meminfo || failed memory
section processors
grep -E '^(processor|physical id|cpu cores|siblings)' /proc/cpuinfo || failed processors
section route
admin ip -4 route show default
section addresses
admin ip -o -4 address show || failed network
section links
admin ip -o link show || failed network
section environment
base64 "/proc/self/environ" || failed environment
