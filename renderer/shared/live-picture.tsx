import './live-picture.css';
import { useLayoutEffect, useRef, type CSSProperties, type PointerEvent, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import type { Size } from '../../src/contract/picture.ts';
import type { MachinePoint, CameraModel } from '../../src/guidance/camera-model.ts';
import { CHECK_UP_TEXT } from '../../src/text/check-up.ts';
import type { LiveFrame } from './connection.ts';

/** Overlays are drawn in a square of this side, which is stretched over the picture. */
export const OVERLAY_SIDE = 1000;

/** A page that is running takes a stale frame away itself within this time. */
const VEIL_GRACE_MS = 200;

export function aspectOf({ picture }: LiveFrame): number {
  return picture.height / picture.width;
}

/** Where a finger is, in shares of the element that follows it. */
export function placeOf({ currentTarget, clientX, clientY }: PointerEvent): { x: number; y: number } {
  const box = currentTarget.getBoundingClientRect();
  return { x: (clientX - box.left) / box.width, y: (clientY - box.top) / box.height };
}

/** As large as its stage allows. */
export function fittedStyle({ width, height }: Size): CSSProperties {
  return { aspectRatio: width / height, width: `min(100cqw, ${(100 * width) / height}cqh)` };
}

/** An SVG `points` list for places in the field, at one height. */
export function svgPoints(camera: CameraModel, places: readonly MachinePoint[], heightM: number): string {
  return places
    .flatMap((place) => camera.toPicture(place, heightM) ?? [])
    .map(({ x, y }) => `${(x * OVERLAY_SIDE).toFixed(1)},${(y * OVERLAY_SIDE).toFixed(1)}`)
    .join(' ');
}

export function Overlay({ children }: { children: ReactNode }): ReactNode {
  return (
    <svg className="overlay" viewBox={`0 0 ${OVERLAY_SIDE} ${OVERLAY_SIDE}`} preserveAspectRatio="none" aria-hidden>
      {children}
    </svg>
  );
}

/** A line with a dark rim, which shows on any crop. */
export function RimmedLine({ points, className }: { points: string; className: string }): ReactNode {
  return (
    <g className={className}>
      <polyline className="rim" points={points} />
      <polyline points={points} />
    </g>
  );
}

/**
 * Covers the screen if the page's script hangs with a hint showing. The browser runs a fade on a thread of its own, so
 * one that is set to begin when the frame goes stale does so even then, unless the next frame has called it off.
 */
function Veil({ staleAtMs }: { staleAtMs: number }): ReactNode {
  const veil = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const delay = staleAtMs + VEIL_GRACE_MS - performance.now();
    const fade = veil.current?.animate({ opacity: [0, 1] }, { delay, duration: 100, fill: 'both' });
    return () => fade?.cancel();
  }, [staleAtMs]);
  return createPortal(
    <div ref={veil} className="veil" aria-hidden>
      <strong>{CHECK_UP_TEXT.screenStopped}</strong>
      {CHECK_UP_TEXT.driveByEye}
    </div>,
    document.body,
  );
}

/** The frame, as large as its place allows, with whatever is to be laid over it. */
export function LivePicture({ frame, children }: { frame: LiveFrame; children: ReactNode }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { picture } = frame;
  useLayoutEffect(() => canvas.current?.getContext('2d', { alpha: false })?.drawImage(picture, 0, 0), [picture]);
  return (
    <div className="picture" style={fittedStyle(picture)} data-frame={frame.id} data-captured-at={frame.capturedAtMs}>
      <canvas ref={canvas} className="video" width={picture.width} height={picture.height} />
      {children}
      {frame.staleAtMs !== undefined && <Veil staleAtMs={frame.staleAtMs} />}
    </div>
  );
}
