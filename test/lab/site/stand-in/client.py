"""Stand-in for kubectl: `config current-context`, `get nodes`, `get --raw PATH` and `rollout status`, over real TLS."""
import argparse
import base64
import http.client
import os
import re
import ssl
import sys

parser = argparse.ArgumentParser(prog="kubectl (stand-in)")
parser.add_argument("words", nargs="+")
parser.add_argument("--kubeconfig", default=os.environ.get("KUBECONFIG", os.path.expanduser("~/.kube/config")))
parser.add_argument("--request-timeout", default="10s")
for option in ("--server", "--context", "--raw", "--cache-dir", "-n", "-o"):
    parser.add_argument(option)
watching = sys.argv[0] == "rollout"
args = parser.parse_intermixed_args()
if not watching and not args.raw and args.words not in (["get", "nodes"], ["config", "current-context"]):
    sys.exit("error: the stand-in kubectl knows only config current-context, get nodes, get --raw and rollout status")


def setting(name):
    with open(args.kubeconfig) as file:
        return re.search(rf"{name}: *\"?([^\s\"]+)", file.read())[1]


if args.words[0] == "config":
    print(setting("current-context"))
    sys.exit()

try:
    context = ssl.create_default_context(cadata=base64.b64decode(setting("certificate-authority-data")).decode())
    address = (args.server or setting("server")).removeprefix("https://")
    server = http.client.HTTPSConnection(address, timeout=float(args.request_timeout.rstrip("s")), context=context)
    server.connect()
    if watching:
        server.sock.settimeout(None)
    server.request("GET", "/watch" if watching else args.raw or "/api/v1/nodes")
    answer = server.getresponse()
    print(answer.read().decode(), end="", file=sys.stdout if answer.status == 200 else sys.stderr)
    sys.exit(answer.status != 200)
except OSError as error:
    sys.exit(f"Unable to connect to the server: {error}")
