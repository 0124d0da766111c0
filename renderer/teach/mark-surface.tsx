// The picture being marked: its marks, and the finger that adds to them.
import { useState, type PointerEvent, type ReactNode } from 'react';
import type { Target } from '../../src/contract/card.ts';
import { scaledMarks, type ClassName, type Marks } from '../../src/contract/marks.ts';
import { clamp } from '../../src/contract/numbers.ts';
import type { Line, PicturePoint } from '../../src/contract/sighting.ts';
import type { TeachFrame } from '../../src/contract/teaching.ts';
import { TEACH_TEXT as TEXT } from '../../src/text/teach.ts';
import { columnAt, fitLine } from '../../src/vision/line.ts';
import { OVERLAY_SIDE, Overlay, RimmedLine, placeOf } from '../shared/live-picture.tsx';

/** A class to box, or the line to swipe. */
export type Tool = ClassName | 'line';

/** Shares of the picture. A shorter drag is a tap, which puts down a box of the second size. */
const MIN_BOX = 0.06;
const TAPPED_BOX = 0.16;
const MIN_EDGE_HEIGHT = 0.15;

function boxOf(stroke: readonly PicturePoint[]): { x: number; y: number; width: number; height: number } {
  const [from, to] = [stroke[0], stroke[stroke.length - 1]];
  const [width, height] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
  if (Math.min(width, height) >= MIN_BOX)
    return { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width, height };
  const corner = (middle: number): number => clamp(middle - TAPPED_BOX / 2, 0, 1 - TAPPED_BOX);
  return { x: corner((from.x + to.x) / 2), y: corner((from.y + to.y) / 2), width: TAPPED_BOX, height: TAPPED_BOX };
}

function rowsOf(points: readonly PicturePoint[]): [number, number] {
  return [Math.min(...points.map(({ y }) => y)), Math.max(...points.map(({ y }) => y))];
}

function lineThrough(points: readonly PicturePoint[]): Line {
  const { x0, x1 } = fitLine(points);
  return { x0, x1 };
}

/** `marks` are in shares of the picture. */
function DrawnMarks({ marks: { line, boxes = [], polygons = [] } }: { marks: Marks }): ReactNode {
  const points = (corners: readonly (readonly number[])[]): string =>
    corners.map(([x, y]) => `${x * OVERLAY_SIDE},${y * OVERLAY_SIDE}`).join(' ');
  const [top, bottom] = line?.rows ?? [0, 1];
  const middle = (top + bottom) / 2;
  return (
    <>
      <Overlay>
        {polygons.map((polygon, index) => (
          <RimmedLine
            key={index}
            className={`outline ${polygon.class}`}
            points={points([...polygon.points, polygon.points[0]])}
          />
        ))}
        {line && <RimmedLine className="edge" points={points([top, bottom].map((y) => [columnAt(line, y), y]))} />}
      </Overlay>
      <div className="tags">
        {boxes.map((box, index) => (
          <div
            key={index}
            className={`box ${box.class}`}
            style={{
              left: `${100 * box.x}%`,
              top: `${100 * box.y}%`,
              width: `${100 * box.width}%`,
              height: `${100 * box.height}%`,
            }}
          >
            <span>{TEXT.classes[box.class]}</span>
          </div>
        ))}
        {line?.cropSide && (
          <span
            className={`side uncut ${line.cropSide}`}
            style={{ left: `${100 * columnAt(line, middle)}%`, top: `${100 * middle}%` }}
          >
            {TEXT.classes.uncut}
          </span>
        )}
      </div>
    </>
  );
}

/** Give it a `key` that changes with the frame and the tool, so that half a mark is dropped with them. */
export function MarkSurface({
  frame,
  tool,
  target,
  onMarks,
}: {
  frame: TeachFrame;
  tool: Tool;
  target: Target;
  onMarks: (marks: Marks) => void;
}): ReactNode {
  const [stroke, setStroke] = useState<PicturePoint[]>([]);
  /** What has been swiped, or tapped, along the edge so far. */
  const [edge, setEdge] = useState<PicturePoint[]>([]);
  const marks = scaledMarks(frame, 1 / frame.width, 1 / frame.height);
  const [top, bottom] = rowsOf(edge);
  const awaitsSide = bottom - top >= MIN_EDGE_HEIGHT;
  const withBox = (name: ClassName): Marks => ({
    ...marks,
    boxes: [...(marks.boxes ?? []), { class: name, ...boxOf(stroke) }],
  });
  const commit = (changed: Marks): void => onMarks(scaledMarks(changed, frame.width, frame.height));

  const extend = (event: PointerEvent): void => {
    const { x, y } = placeOf(event);
    setStroke([...stroke, { x: clamp(x, 0, 1), y: clamp(y, 0, 1) }]);
  };
  const finish = (): void => {
    setStroke([]);
    if (stroke.length === 0) return;
    if (tool !== 'line') {
      commit(withBox(tool));
    } else if (awaitsSide) {
      const { x0, x1 } = lineThrough(edge);
      const cropSide = stroke[0].x > columnAt({ x0, x1 }, stroke[0].y) ? 'right' : 'left';
      commit({ ...marks, line: { x0, x1, cropSide, rows: [top, bottom] } });
      setEdge([]);
    } else {
      const swiped = [...edge, ...stroke];
      const rows = rowsOf(swiped);
      // A row has no side to wait for.
      const isWhole = target !== 'edge' && rows[1] - rows[0] >= MIN_EDGE_HEIGHT;
      if (isWhole) commit({ line: { ...lineThrough(swiped), rows } });
      setEdge(isWhole ? [] : swiped);
    }
  };

  const trace = tool === 'line' ? [...edge, ...(awaitsSide ? [] : stroke)] : [];
  return (
    <>
      <DrawnMarks marks={tool !== 'line' && stroke.length > 1 ? withBox(tool) : marks} />
      {trace.length > 0 && (
        <Overlay>
          <RimmedLine
            className="trace"
            points={[trace[0], ...trace].map(({ x, y }) => `${x * OVERLAY_SIDE},${y * OVERLAY_SIDE}`).join(' ')}
          />
        </Overlay>
      )}
      <div
        className="surface"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          extend(event);
        }}
        onPointerMove={(event) => stroke.length > 0 && extend(event)}
        onPointerUp={finish}
        onPointerCancel={() => setStroke([])}
      >
        {awaitsSide && <p className="badge">{TEXT.tapCrop}</p>}
        {!awaitsSide && frame.line === null && <p className="badge">{TEXT.noLineHere[target]}</p>}
        {!awaitsSide && frame.mask && <p className="badge">{TEXT.importedMask}</p>}
      </div>
    </>
  );
}
