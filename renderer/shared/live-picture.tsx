import { useLayoutEffect, useRef, type CSSProperties, type PointerEvent, type ReactNode } from 'react';
import type { Size } from '../../src/contract/picture.ts';
import type { MachinePoint, CameraModel } from '../../src/guidance/camera-model.ts';
import type { LiveFrame } from './connection.ts';

/** Overlays are drawn in a square of this side, which is stretched over the picture. */
export const OVERLAY_SIDE = 1000;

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

/** The frame, as large as its place allows, with whatever is to be laid over it. */
export function LivePicture({ frame, children }: { frame: LiveFrame; children: ReactNode }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { picture } = frame;
  useLayoutEffect(() => canvas.current?.getContext('2d', { alpha: false })?.drawImage(picture, 0, 0), [picture]);
  return (
    <div className="picture" style={fittedStyle(picture)} data-frame={frame.id} data-captured-at={frame.capturedAtMs}>
      <canvas ref={canvas} className="video" width={picture.width} height={picture.height} />
      {children}
    </div>
  );
}
