# shellcheck shell=sh
# ask_readyz PORT SECONDS asks this host's API server, and leaves its answer in $answer and one word in $health:
# ready, failing, stopping, hung or closed. It fails if the answer says nothing about the server's health.
# shellcheck disable=SC2034
ask_readyz() {
  command -v curl >/dev/null || {
    echo "curl is not installed" >&2
    return 1
  }
  answer=$(curl -q --silent --show-error --insecure --noproxy '*' --max-time "$2" --write-out ' HTTP %{http_code}' \
    "https://localhost:$1/readyz" 2>&1)
  case $?:$answer in
    0:*' HTTP 200') health=ready ;;
    0:*'[-]shutdown failed'* | 0:*'is shutting down'*) health=stopping ;;
    # A server that is starting forbids everything until it has loaded its roles.
    0:*' HTTP 403' | 0:*' HTTP 429' | 0:*' HTTP 5'??) health=failing ;;
    28:*) health=hung ;;
    # curl's codes for a connection that is refused or cut.
    7:* | 16:* | 18:* | 35:* | 52:* | 55:* | 56:* | 92:*) health=closed ;;
    *)
      echo "https://localhost:$1/readyz does not tell whether the API server is ready: $answer" >&2
      return 1
      ;;
  esac
}
