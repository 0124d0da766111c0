import type { LabelledPicture, Picture, Size } from '../contract/picture.ts';

/** For each output position, the input positions that it covers and the share of each. */
function areaWeights(from: number, to: number): { first: number; shares: number[] }[] {
  const span = from / to;
  return Array.from({ length: to }, (_, position) => {
    const [start, end] = [position * span, Math.min(from, (position + 1) * span)];
    const first = Math.floor(start);
    const length = Math.ceil(end) - first;
    return {
      first,
      shares: Array.from({ length }, (__, at) => (Math.min(end, first + at + 1) - Math.max(start, first + at)) / span),
    };
  });
}

/** A new copy at this size, each pixel the mean of those that it covers, as the decoder does it. */
export function shrunkPicture(source: Picture, { width, height }: Size): Picture {
  const rgb = new Uint8Array(width * height * 3);
  const columns = areaWeights(source.width, width);
  const blended = new Float32Array(source.width * 3);
  for (const [row, rows] of areaWeights(source.height, height).entries()) {
    blended.fill(0);
    for (const [offset, share] of rows.shares.entries()) {
      const start = (rows.first + offset) * blended.length;
      for (let at = 0; at < blended.length; at++) blended[at] += share * source.rgb[start + at];
    }
    for (let column = 0, pixel = row * width; column < width; column++, pixel++) {
      const { first, shares } = columns[column];
      for (let channel = 0; channel < 3; channel++) {
        let total = 0.5;
        for (let at = 0; at < shares.length; at++) total += shares[at] * blended[(first + at) * 3 + channel];
        rgb[pixel * 3 + channel] = total;
      }
    }
  }
  return { width, height, rgb };
}

export function shrunk(source: LabelledPicture, size: Size): LabelledPicture {
  const { width, height } = size;
  const classes = new Uint8Array(width * height);
  for (let row = 0, pixel = 0; row < height; row++) {
    const nearestRow = Math.floor(((row + 0.5) * source.height) / height) * source.width;
    for (let column = 0; column < width; column++) {
      classes[pixel++] = source.classes[nearestRow + Math.floor(((column + 0.5) * source.width) / width)];
    }
  }
  return { ...shrunkPicture(source, size), classes };
}
