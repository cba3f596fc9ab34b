#!/bin/bash
# log_run.sh -l LABEL COMMAND...: stand-in for CSM's wrapper of a health check, with the same processes.
log=/var/log/goss-$2.log
shift 2
"$@" > >(tee -a "$log") 2> >(tee -a "$log" >&2)
exit $?
