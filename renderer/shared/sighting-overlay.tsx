import { createContext, use, useLayoutEffect, useRef, type ReactNode } from 'react';
import type { Target } from '../../src/contract/card.ts';
import type { Plane } from '../../src/contract/picture.ts';
import type { Edge } from '../../src/contract/sighting.ts';
import { enlargeMask } from '../../src/vision/mask.ts';
import { OVERLAY_SIDE, RimmedLine } from './live-picture.tsx';

const MASK_SIZE = { width: 320, height: 180 };
/** Each pixel is red, green, blue and opacity. */
const [TINT, DOT, ROW] = new Uint32Array(Uint8Array.of(0, 190, 120, 52, 255, 255, 255, 190, 0, 110, 255, 140).buffer);
/** Standing crop is tinted green, and dotted with white so that it shows on a green crop too. */
const CROP_PATTERN = Uint32Array.from({ length: MASK_SIZE.width * MASK_SIZE.height }, (_, pixel) => {
  const row = Math.floor(pixel / MASK_SIZE.width);
  return row % 6 === 0 && (pixel % MASK_SIZE.width) % 12 === row % 12 ? DOT : TINT;
});

/** What the masks inside it show: standing crop, or else thin rows, which need a stronger colour. */
export const MaskTarget = createContext<Target>('edge');

export function CropMask({ mask }: { mask: Plane }): ReactNode {
  const inRows = use(MaskTarget) !== 'edge';
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const { values } = enlargeMask(mask, MASK_SIZE);
    const image = new ImageData(MASK_SIZE.width, MASK_SIZE.height);
    const pixels = new Uint32Array(image.data.buffer);
    for (let pixel = 0; pixel < values.length; pixel++)
      if (values[pixel]) pixels[pixel] = inRows ? ROW : CROP_PATTERN[pixel];
    canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [mask, inRows]);
  return <canvas ref={canvas} className="mask" {...MASK_SIZE} />;
}

/** From clear through blue to red. The browser smooths it between its cells. */
export function ActivationMap({ map: { width, height, values } }: { map: Plane }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const image = new ImageData(width, height);
    for (const [cell, level] of values.entries()) image.data.set([level, 40, 255 - level, 0.55 * level], 4 * cell);
    canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [width, height, values]);
  return <canvas ref={canvas} className="mask" width={width} height={height} />;
}

export function EdgeTrace({ edge }: { edge: Edge }): ReactNode {
  const points = edge.boundary.map((point, index, all) => {
    // Evened out with its neighbours, except at the ends.
    const [before, after] = index > 0 && index < all.length - 1 ? [all[index - 1], all[index + 1]] : [point, point];
    const smooth = (axis: 'x' | 'y'): string =>
      (((before[axis] + point[axis] + after[axis]) / 3) * OVERLAY_SIDE).toFixed(1);
    return `${smooth('x')},${smooth('y')}`;
  });
  return <RimmedLine className="edge" points={points.join(' ')} />;
}
