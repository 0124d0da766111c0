import { useRef, type PointerEvent, type ReactNode } from 'react';
import { MASK_BLOCKS } from '../../src/contract/mask-blocks.ts';
import type { Status } from '../../src/contract/messages.ts';
import { RAD_PER_DEG, clamp, rounded } from '../../src/contract/numbers.ts';
import { LIMITS, type Geometry } from '../../src/contract/settings.ts';
import { CameraModel } from '../../src/guidance/camera-model.ts';
import { SETUP_TEXT as TEXT } from '../../src/text/setup.ts';
import { useLiveFrame } from '../shared/connection.ts';
import {
  LivePicture,
  OVERLAY_SIDE,
  Overlay,
  RimmedLine,
  aspectOf,
  placeOf,
  svgPoints,
} from '../shared/live-picture.tsx';
import { outageWords } from '../shared/words.ts';
import { BLOCKS, LENGTHS, type DraftProps } from './geometry-steps.tsx';

export const gridStepM = (inRows: boolean): number => (inRows ? 0.5 : 2);
const GRID_STEPS = 10;
/** A drag that starts this near either side tilts the horizon; any other raises or lowers it. */
const TILT_ZONE = 0.2;

function GroundGrid({ draft, inRows, aspect }: DraftProps & { aspect: number }): ReactNode {
  const sideM = GRID_STEPS * gridStepM(inRows);
  const stepsM = Array.from({ length: GRID_STEPS + 1 }, (_, index) => index * gridStepM(inRows));
  const leftM = (inRows ? draft.cameraOffsetM : 0) - sideM / 2;
  const camera = new CameraModel(draft, aspect);
  const line = (fromRightM: number, fromAheadM: number, toRightM: number, toAheadM: number): string =>
    svgPoints(
      camera,
      [
        { rightM: fromRightM, aheadM: fromAheadM },
        { rightM: toRightM, aheadM: toAheadM },
      ],
      0,
    );
  // A point right under a camera that looks up lies behind its lens.
  const nearM = Math.max(0, 0.05 - draft.cameraSetbackM);
  const tipM = draft.headerWidthM / 2;
  const fall = Math.tan(draft.horizonTiltDeg * RAD_PER_DEG) / aspect / 2;
  return (
    <Overlay>
      {stepsM.map((stepM) => (
        <g key={stepM} className="grid">
          <polyline points={line(leftM, stepM, leftM + sideM, stepM)} />
          <polyline points={line(leftM + stepM, nearM, leftM + stepM, sideM)} />
        </g>
      ))}
      <RimmedLine
        className="tips"
        points={
          inRows
            ? line(draft.cameraOffsetM, nearM, draft.cameraOffsetM, 200)
            : `${line(-tipM, 200, -tipM, 0)} ${line(tipM, 0, tipM, 200)}`
        }
      />
      <RimmedLine
        className="horizon"
        points={`0,${(draft.horizonY - fall) * OVERLAY_SIDE} ${OVERLAY_SIDE},${(draft.horizonY + fall) * OVERLAY_SIDE}`}
      />
    </Overlay>
  );
}

/** Moves the horizon by as much as the finger moves, so that the finger need not cover it. */
function HorizonDrag({ draft, onChange, aspect }: DraftProps & { aspect: number }): ReactNode {
  const start = useRef<{ x: number; y: number; draft: Geometry }>(undefined);
  const drag = (event: PointerEvent): void => {
    if (!start.current) return;
    const { x, y, draft: before } = start.current;
    const fall = placeOf(event).y - y;
    if (Math.abs(x - 0.5) < 0.5 - TILT_ZONE) {
      onChange({ horizonY: clamp(rounded(before.horizonY + fall, 3), ...LIMITS.horizonY) });
    } else {
      const tiltDeg = before.horizonTiltDeg + Math.atan((fall * aspect) / (x - 0.5)) / RAD_PER_DEG;
      onChange({ horizonTiltDeg: clamp(rounded(tiltDeg, 2), ...LIMITS.horizonTiltDeg) });
    }
  };
  return (
    <div
      className="horizon-drag"
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        start.current = { ...placeOf(event), draft };
      }}
      onPointerMove={drag}
      onLostPointerCapture={() => (start.current = undefined)}
    />
  );
}

function MaskBlocks({ draft: { maskedBlocks }, onChange }: DraftProps): ReactNode {
  return (
    <div className="blocks" style={{ gridTemplateColumns: `repeat(${MASK_BLOCKS.columns}, 1fr)` }}>
      {BLOCKS.map((block) => (
        <button
          key={block}
          type="button"
          aria-label={TEXT.mask.block(Math.floor(block / MASK_BLOCKS.columns) + 1, (block % MASK_BLOCKS.columns) + 1)}
          aria-pressed={maskedBlocks.includes(block)}
          onClick={() =>
            onChange({ maskedBlocks: BLOCKS.filter((other) => (other === block) !== maskedBlocks.includes(other)) })
          }
        />
      ))}
    </div>
  );
}

export type PictureTool = 'none' | 'grid' | 'horizon' | 'mask';

export function SetupPicture({
  status,
  tool,
  ...draftProps
}: DraftProps & { status: Status; tool: PictureTool }): ReactNode {
  const frame = useLiveFrame();
  const { draft } = draftProps;
  const { title, detail } = outageWords(status.outage);
  const showsGrid = (tool === 'grid' || tool === 'horizon') && !LENGTHS.some(([key]) => Number.isNaN(draft[key]));
  return (
    <div className="stage">
      {frame?.isLow ? (
        <p>{TEXT.camera.lowInUse}</p>
      ) : frame ? (
        <LivePicture frame={frame}>
          {showsGrid && <GroundGrid {...draftProps} aspect={aspectOf(frame)} />}
          {tool === 'horizon' && <HorizonDrag {...draftProps} aspect={aspectOf(frame)} />}
          {tool === 'mask' && <MaskBlocks {...draftProps} />}
        </LivePicture>
      ) : (
        <p>{`${title}. ${detail}`}</p>
      )}
    </div>
  );
}
