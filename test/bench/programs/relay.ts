// relay PORT HOST MILLISECONDS: a stand-in for a long link. It passes TCP from a port on loopback to a
// host's sshd, and holds every chunk back for half the round trip.
import { connect, createServer, type Socket } from "node:net";

const [port, host = "", roundTrip] = process.argv.slice(2);
const later = (act: () => void) => (Number(roundTrip) > 0 ? setTimeout(act, Number(roundTrip) / 2) : act());

function pass(from: Socket, to: Socket): void {
  from.on("data", (chunk) => later(() => to.write(chunk)));
  from.on("close", () => later(() => to.end()));
  from.on("error", () => {});
}

createServer({ noDelay: true }, (near) => {
  const far = connect({ host, port: 22, noDelay: true });
  pass(near, far);
  pass(far, near);
}).listen(Number(port), "127.0.0.1", () => console.log("listening"));
