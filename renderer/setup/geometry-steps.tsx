// The steps that change the draft of a machine's geometry.
import type { ReactNode } from 'react';
import { MASK_BLOCKS } from '../../src/contract/mask-blocks.ts';
import { RAD_PER_DEG, clamp, rounded } from '../../src/contract/numbers.ts';
import { LIMITS, type Geometry } from '../../src/contract/settings.ts';
import type { Units } from '../../src/contract/units.ts';
import { CameraModel } from '../../src/guidance/camera-model.ts';
import { SETUP_TEXT as TEXT } from '../../src/text/setup.ts';
import { useLiveFrame } from '../shared/connection.ts';
import { Choices, Stepper } from '../shared/controls.tsx';
import { aspectOf } from '../shared/live-picture.tsx';
import { LengthEntry } from './length-entry.tsx';

export interface DraftProps {
  readonly draft: Geometry;
  readonly inRows: boolean;
  readonly onChange: (changes: Partial<Geometry>) => void;
}

export const LENGTHS = [
  ['headerWidthM', 'large'],
  ['cameraHeightM', 'large'],
  ['cameraSetbackM', 'large'],
  ['cameraOffsetM', 'small'],
  ['overlapM', 'small'],
] as const;
/** Only a row camera can be lower than a cab. */
const EDGE_LIMITS = { ...LIMITS, cameraHeightM: [1.5, LIMITS.cameraHeightM[1]] } as const;
const ROW_LENGTHS = LENGTHS.slice(1, 3);

/** Makers quote the diagonal; these are the widths that it gives on a 16:9 picture. */
const LENSES = [
  ['53', 'narrow', 60],
  ['70', 'standard', 78],
  ['82', 'wide', 90],
] as const;

export function MeasureStep({ draft, onChange, inRows, units }: DraftProps & { units: Units }): ReactNode {
  return (
    <>
      {inRows && <p>{TEXT.rowMount}</p>}
      {(inRows ? ROW_LENGTHS : LENGTHS).map(([key, scale]) => (
        <LengthEntry
          key={key}
          label={TEXT.lengths[key]}
          valueM={draft[key]}
          limitsM={(inRows ? LIMITS : EDGE_LIMITS)[key]}
          units={units}
          scale={scale}
          onChange={(valueM) => onChange({ [key]: valueM })}
        />
      ))}
    </>
  );
}

/** A row camera may look so steeply down that the horizon is far above its picture. */
function PitchStepper({ draft, onChange }: Omit<DraftProps, 'inRows'>): ReactNode {
  const frame = useLiveFrame();
  if (!frame) return undefined;
  const camera = new CameraModel(draft, aspectOf(frame));
  const pitchDeg = Math.round(camera.pitchRad / RAD_PER_DEG);
  const step = (direction: number): void =>
    onChange({
      horizonY: clamp(rounded(camera.horizonYAt((pitchDeg + direction) * RAD_PER_DEG), 4), ...LIMITS.horizonY),
    });
  return (
    <Stepper label={TEXT.horizon.pitch} onStep={step}>
      <span>{pitchDeg}°</span>
    </Stepper>
  );
}

export function HorizonStep({ draft, onChange, inRows }: DraftProps): ReactNode {
  const stepper = (
    key: 'horizonY' | 'horizonTiltDeg' | 'fieldOfViewDeg',
    label: string,
    step: number,
    words: string,
  ): ReactNode => (
    <Stepper
      label={label}
      onStep={(direction) =>
        onChange({ [key]: clamp(rounded(draft[key] + direction * step, 3), LIMITS[key][0], LIMITS[key][1]) })
      }
    >
      <span>{words}</span>
    </Stepper>
  );
  const lenses = LENSES.map(
    ([degrees, name, sold]) =>
      [
        degrees,
        <span key={name}>
          {TEXT.horizon.lenses[name]}
          <small>{TEXT.horizon.soldAs(sold)}</small>
        </span>,
      ] as const,
  );
  return (
    <>
      <p>{TEXT.horizon.how[inRows ? 'row' : 'edge']}</p>
      {inRows ? (
        <PitchStepper draft={draft} onChange={onChange} />
      ) : (
        stepper('horizonY', TEXT.horizon.height, -0.004, `${(100 * (1 - draft.horizonY)).toFixed(1)} %`)
      )}
      {stepper('horizonTiltDeg', TEXT.horizon.tilt, 0.25, `${draft.horizonTiltDeg.toFixed(2)}°`)}
      <Choices
        label={TEXT.horizon.lens}
        options={lenses}
        value={lenses.find(([degrees]) => Number(degrees) === draft.fieldOfViewDeg)?.[0]}
        onChoose={(degrees) => onChange({ fieldOfViewDeg: Number(degrees) })}
      />
      {stepper('fieldOfViewDeg', TEXT.horizon.width, 1, `${draft.fieldOfViewDeg.toFixed(0)}°`)}
    </>
  );
}

export const BLOCKS = Array.from({ length: MASK_BLOCKS.columns * MASK_BLOCKS.rows }, (_, block) => block);

export function MaskStep({ draft, onChange }: DraftProps): ReactNode {
  const { maskedBlocks } = draft;
  const maskNextRow = (): void => {
    const lowestOpen = BLOCKS.findLast((block) => !maskedBlocks.includes(block)) ?? 0;
    const rowStart = lowestOpen - (lowestOpen % MASK_BLOCKS.columns);
    onChange({ maskedBlocks: BLOCKS.filter((block) => block >= rowStart || maskedBlocks.includes(block)) });
  };
  return (
    <>
      <p>{TEXT.mask.how}</p>
      <button type="button" onClick={maskNextRow}>
        {TEXT.mask.lowestRow}
      </button>
      <button type="button" disabled={maskedBlocks.length === 0} onClick={() => onChange({ maskedBlocks: [] })}>
        {TEXT.mask.clear}
      </button>
    </>
  );
}
