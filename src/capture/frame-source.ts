import type { Size } from '../contract/picture.ts';
import type { DecodedFrame } from './decoder.ts';

/** Where a source delivers. Each frame's `copy` is a JPEG. */
export interface FrameSink {
  frame(frame: DecodedFrame): void;
  /** No frames for now, and why. A camera goes on trying. */
  lost(cause: string): void;
  ended(): void;
}

/** Frames in real time, from a camera or from something that stands in for one. */
export interface FrameSource {
  readonly kind: 'camera' | 'file' | 'demo';
  /** The same for the same camera or file at every launch. */
  readonly key: string;
  readonly name: string;
  /** Delivers pictures of this size until the signal aborts, and resolves once the device is free. */
  run(size: Size, sink: FrameSink, signal: AbortSignal): Promise<void>;
}
