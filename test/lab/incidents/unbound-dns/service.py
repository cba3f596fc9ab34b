"""Stand-in for Unbound's Service: passes each query to every pod of this node, and returns the first reply."""
import glob
import os
import socket
import socketserver
import sys


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        query, listener = self.request
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as pods:
            pods.settimeout(5)
            for lease in glob.glob("/var/lib/cni/networks/pods/10.*"):
                pods.sendto(query, (os.path.basename(lease), 5053))
            try:
                listener.sendto(pods.recv(4096), self.client_address)
            except OSError:
                pass


socketserver.ThreadingUDPServer((sys.argv[1], 53), Relay).serve_forever()
