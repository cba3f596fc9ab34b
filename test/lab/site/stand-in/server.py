"""Stand-in for kube-apiserver: is ready, lists the nodes named as arguments, and never ends a watch."""
import http.server
import ssl
import sys

context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("/etc/kubernetes/pki/apiserver.crt", "/etc/kubernetes/pki/apiserver.key")
pages = {
    "/readyz": "ok",
    "/livez": "ok",
    "/healthz": "ok",
    "/api/v1/nodes": "NAME       STATUS\n" + "".join(f"{name:10} Ready\n" for name in sys.argv[1:]),
    "/api/v1/pods": '{"items": []}',
    **{
        f"/apis/admissionregistration.k8s.io/v1/{kind}webhookconfigurations": '{"items": []}'
        for kind in ("validating", "mutating")
    },
}


class Api(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        if path == "/watch":
            self.rfile.read()
            return
        body = pages.get(path, "Error from server (NotFound): the stand-in API server has no such path\n").encode()
        self.send_response(200 if path in pages else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 256

    def finish_request(self, request, client):
        try:
            with context.wrap_socket(request, server_side=True) as secured:
                Api(secured, client, self)
        except OSError:
            pass  # Health checks and killed clients hang up without a word.


Server(("", 6443), Api).serve_forever()
