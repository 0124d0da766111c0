// What can be said of a frame by hand. Coordinates are the image's pixels.
import { z } from 'zod';
import { CLASS_NAMES } from './picture.ts';
import { CROP_SIDES } from './sighting.ts';

const MAX_SHAPES = 500;
const MAX_CORNERS = 10_000;

const anyCase = z.string().trim().toLowerCase();
const classSchema = anyCase.pipe(z.enum(CLASS_NAMES));
export type ClassName = z.infer<typeof classSchema>;
const pairSchema = z.tuple([z.number(), z.number()]);

export const marksSchema = z.object({
  /**
   * `null` says that the frame has no edge, or no row. A row has no `cropSide`. `rows` are the first and last of the
   * picture's that the line speaks for; by default, all.
   */
  line: z
    .object({
      x0: z.number(),
      x1: z.number(),
      cropSide: anyCase.pipe(z.enum(CROP_SIDES)).optional(),
      rows: pairSchema.optional(),
    })
    .nullable()
    .optional(),
  boxes: z
    .array(
      z.object({
        class: classSchema,
        x: z.number(),
        y: z.number(),
        width: z.number().positive(),
        height: z.number().positive(),
      }),
    )
    .max(MAX_SHAPES)
    .optional(),
  polygons: z
    .array(z.object({ class: classSchema, points: z.array(pairSchema).min(3).max(MAX_CORNERS) }))
    .max(MAX_SHAPES)
    .optional(),
});
export type Marks = z.infer<typeof marksSchema>;

export function isMarked({ line, boxes, polygons, mask }: Marks & { mask?: string }): boolean {
  return line !== undefined || Boolean(mask ?? (boxes?.length || polygons?.length));
}

/** The same marks on a picture of another size. */
export function scaledMarks({ line, boxes, polygons }: Marks, xScale: number, yScale: number): Marks {
  return {
    line: line && {
      ...line,
      x0: line.x0 * xScale,
      x1: line.x1 * xScale,
      rows: line.rows && [line.rows[0] * yScale, line.rows[1] * yScale],
    },
    boxes: boxes?.map((box) => ({
      ...box,
      x: box.x * xScale,
      y: box.y * yScale,
      width: box.width * xScale,
      height: box.height * yScale,
    })),
    polygons: polygons?.map((polygon) => ({
      ...polygon,
      points: polygon.points.map(([x, y]) => [x * xScale, y * yScale]),
    })),
  };
}
