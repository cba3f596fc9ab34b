"""balancer.py VIP MASTER...: stand-in for GCP's balancer, which hands packets on still addressed to the VIP.

Each master's traffic goes to another master, and stays with that one for as long as it is ready.
"""
import ssl
import subprocess
import sys
import time
import urllib.request

vip, *masters = sys.argv[1:]
anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
anyone.check_hostname = False
anyone.verify_mode = ssl.CERT_NONE


def run(line):
    subprocess.run(line.split(), check=True)


def is_ready(master):
    try:
        urllib.request.urlopen(f"https://{master}:6443/readyz", timeout=2, context=anyone).close()
        return True
    except OSError:
        return False


run("sysctl -q net.ipv4.ip_forward=1 net.ipv4.conf.all.send_redirects=0 net.ipv4.conf.eth0.send_redirects=0")
for table, client in enumerate(masters, 1):
    run(f"ip rule add from {client} table {table}")

targets = {}
while True:
    ready = [master for master in masters if is_ready(master)]
    for table, client in enumerate(masters, 1):
        others = [master for master in ready if master != client]
        if others and targets.get(client) not in others:
            targets[client] = others[0]
            run(f"ip route replace {vip} via {others[0]} table {table}")
    time.sleep(0.5)
