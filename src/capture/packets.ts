/** Gathers a pipe's chunks into packets whose lengths are known in advance, copying each byte once. */
export class PacketCutter {
  readonly #lengthOf: (head: Buffer) => { skip: number; length: number } | undefined;
  #head: Buffer = Buffer.alloc(0);
  #packet: Buffer | undefined;
  #filled = 0;

  /** `lengthOf` reads a packet's header, and answers `undefined` until it is whole. */
  constructor(lengthOf: (head: Buffer) => { skip: number; length: number } | undefined) {
    this.#lengthOf = lengthOf;
  }

  /** The packets that this chunk completes. */
  push(chunk: Buffer): Buffer[] {
    const packets: Buffer[] = [];
    let rest = chunk;
    while (rest.length > 0) {
      if (!this.#packet) {
        this.#head = this.#head.length > 0 ? Buffer.concat([this.#head, rest]) : rest;
        const header = this.#lengthOf(this.#head);
        if (!header) break;
        rest = this.#head.subarray(header.skip);
        this.#head = Buffer.alloc(0);
        this.#packet = Buffer.allocUnsafeSlow(header.length);
        this.#filled = 0;
      }
      const copied = rest.copy(this.#packet, this.#filled);
      this.#filled += copied;
      rest = rest.subarray(copied);
      if (this.#filled === this.#packet.length) {
        packets.push(this.#packet);
        this.#packet = undefined;
      }
    }
    return packets;
  }
}

export function rawFrameCutter(length: number): PacketCutter {
  return new PacketCutter(() => ({ skip: 0, length }));
}

const MAX_HEADER_BYTES = 200;

/** For ffmpeg's `mpjpeg` format, which puts a length before each picture. */
export function multipartCutter(): PacketCutter {
  return new PacketCutter((head) => {
    const match = /Content-length: (\d+)\r\n\r\n/i.exec(head.toString('latin1', 0, MAX_HEADER_BYTES));
    return match ? { skip: match.index + match[0].length, length: Number(match[1]) } : undefined;
  });
}

/** For binary PPM pictures one after another. Gives their pixels. */
export function pixmapCutter(): PacketCutter {
  return new PacketCutter((head) => {
    const match = /^P6\n(\d+) (\d+)\n255\n/.exec(head.toString('latin1', 0, MAX_HEADER_BYTES));
    return match ? { skip: match[0].length, length: 3 * Number(match[1]) * Number(match[2]) } : undefined;
  });
}
