export interface Frame {
  bytes: Buffer;
  /** More came than the limit, and was dropped. */
  cut: boolean;
  /** What followed the nonce on its line. */
  trailer: string;
}

interface PendingFrame {
  marker: Buffer;
  room: number;
  chunks: Buffer[];
  cut: boolean;
  deliver(frame: Frame): void;
}

const NOTHING: Buffer = Buffer.alloc(0);
const LONGEST_TRAILER = 200;

/** Splits a stream into frames that each end with the line `NONCE trailer`, in bounded memory. */
export class FrameReader {
  private readonly pending: PendingFrame[] = [];
  /** The end of the stream so far, which may be the start of a marker. */
  private tail = NOTHING;

  expect(nonce: string, limit: number, deliver: (frame: Frame) => void): void {
    this.pending.push({ marker: Buffer.from(`\n${nonce} `), room: limit, chunks: [], cut: false, deliver });
  }

  push(chunk: Buffer): void {
    let rest = this.tail.length > 0 ? Buffer.concat([this.tail, chunk]) : chunk;
    this.tail = NOTHING;
    for (let frame = this.pending[0]; frame; frame = this.pending[0]) {
      const at = rest.indexOf(frame.marker);
      const end = at < 0 ? -1 : rest.indexOf("\n", at + frame.marker.length);
      if (end < 0) {
        const safe = at < 0 ? Math.max(0, rest.length - frame.marker.length) : at;
        keep(frame, rest.subarray(0, safe));
        this.tail = rest.subarray(safe, safe + frame.marker.length + LONGEST_TRAILER);
        return;
      }
      keep(frame, rest.subarray(0, at));
      const trailer = rest.toString("latin1", at + frame.marker.length, end);
      rest = rest.subarray(end + 1);
      this.pending.shift();
      frame.deliver({ bytes: Buffer.concat(frame.chunks), cut: frame.cut, trailer });
    }
  }
}

function keep(frame: PendingFrame, bytes: Buffer): void {
  if (bytes.length > frame.room) frame.cut = true;
  const kept = bytes.subarray(0, frame.room);
  if (kept.length > 0) frame.chunks.push(kept);
  frame.room -= kept.length;
}
