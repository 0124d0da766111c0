import { z } from 'zod';
import { checked } from '../contract/checked.ts';
import { marksSchema, type ClassName, type Marks } from '../contract/marks.ts';

const labelMeSchema = z.object({
  imagePath: z.string(),
  imageData: z.string().nullish(),
  imageWidth: z.number(),
  imageHeight: z.number(),
  shapes: z.array(
    z.object({
      label: z.string(),
      shape_type: z.string().nullish(),
      points: z.array(z.tuple([z.number(), z.number()])),
    }),
  ),
});

const LABELS: Record<ClassName, readonly string[]> = {
  uncut: ['uncut', 'standing', 'crop', 'unharvested'],
  harvested: ['harvested', 'cut', 'stubble'],
  background: ['background', 'other', 'sky'],
};

export function isLabelMe(json: unknown): boolean {
  return typeof json === 'object' && json !== null && 'shapes' in json;
}

/** Where only the standing crop is outlined, the rest is taken for stubble, as in a mask. */
export function parseLabelMe(json: unknown): { imagePath: string; imageData?: Uint8Array; marks: Marks } {
  const { imagePath, imageData, imageWidth, imageHeight, shapes } = checked(labelMeSchema, json);
  const corners = ([left, top]: number[], [right, bottom]: number[]): number[][] => [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
  const polygons = shapes.map(({ label, shape_type: type, points }) => {
    const name = Object.entries(LABELS).find(([, words]) => words.includes(label.trim().toLowerCase()))?.[0];
    if (!name) throw new Error(`the label "${label}" is none of ${Object.values(LABELS).flat().join(', ')}`);
    if (type && type !== 'polygon' && type !== 'rectangle')
      throw new Error(`a ${type} cannot be imported, only polygons and rectangles`);
    return {
      class: name,
      points: type === 'rectangle' && points.length === 2 ? corners(points[0], points[1]) : points,
    };
  });
  if (polygons.length > 0 && polygons.every((polygon) => polygon.class === 'uncut')) {
    polygons.unshift({ class: 'harvested', points: corners([0, 0], [imageWidth, imageHeight]) });
  }
  return {
    imagePath,
    imageData: imageData ? Buffer.from(imageData, 'base64') : undefined,
    marks: checked(marksSchema, { polygons }),
  };
}
