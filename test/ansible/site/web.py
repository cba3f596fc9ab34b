"""The server that the uri cases talk to. PUT and DELETE on /note keep and remove /case/note.

For downloads, /files/NAME is /srv/www/NAME, and the same below /cut/ ends half way.
"""

import email.utils
import gzip
import json
import pathlib
from http.server import BaseHTTPRequestHandler, HTTPServer

NOTE = pathlib.Path("/case/note")


class Handler(BaseHTTPRequestHandler):
    def reply(self, status, body="", **headers):
        body = body if isinstance(body, bytes) else body.encode()
        self.send_response_only(status)
        for name, value in {"Content_Type": "text/plain", "Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def send_file(self, how, file):
        since = self.headers["If-Modified-Since"]
        if not file.is_file():
            self.reply(404, "no such file")
        elif since and email.utils.parsedate_to_datetime(since).timestamp() >= int(file.stat().st_mtime):
            self.reply(304)
        else:
            body = file.read_bytes()
            self.reply(200, body[: len(body) // 2] if how == "cut" else body, Content_Length=len(body))

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if self.path == "/health":
            self.reply(200, "fine, café\n", X_Queue_Depth="7")
        elif self.path == "/echo":
            seen = {"method": self.command, "body": body, "type": self.headers["Content-Type"], "token": self.headers["X-Token"]}
            self.reply(200, json.dumps(seen), Content_Type="application/json")
        elif self.path == "/login":
            self.reply(302, Location="/health", Set_Cookie="session=a1; Path=/")
        elif self.path == "/moved":
            self.reply(302, Location="/health")
        elif self.path == "/private" and self.headers["Authorization"] == "Basic YWxpY2U6b3BlbiAic2VzYW1lIg==":
            self.reply(200, "welcome")
        elif self.path == "/private":
            self.reply(401, WWW_Authenticate='Basic realm="site"')
        elif self.path.startswith(("/files/", "/cut/")):
            _, how, name = self.path.split("?")[0].split("/", 2)
            self.send_file(how, pathlib.Path("/srv/www", name))
        elif self.path == "/named":
            self.reply(200, "named\n", Content_Disposition='attachment; filename="../from server.txt"')
        elif self.path == "/encoded":
            self.reply(200, gzip.compress(b"plain\n", mtime=0), Content_Encoding="gzip")
        elif self.path == "/note":
            NOTE.write_text(body) if self.command == "PUT" else NOTE.unlink(missing_ok=True)
            self.reply(204)
        else:
            self.reply(404, "no such page")

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve


HTTPServer(("127.0.0.1", 8080), Handler).serve_forever()
