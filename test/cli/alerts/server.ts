import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { onTestFinished } from "vitest";

/** A server on loopback, for one test. Gives its URL. */
export async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** A stand-in for a chat's webhook, which keeps what it takes. */
export async function webhook() {
  const hook = { status: 200, posts: [], url: "" };
  const address = await serve(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    if (hook.status === 200) hook.posts.push(JSON.parse(body));
    response.writeHead(hook.status).end();
  });
  hook.url = `${address}/hooks/s3cret-of-the-hook`;
  return hook;
}
