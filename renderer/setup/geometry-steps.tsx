// The steps that change the draft of a machine's geometry.
import type { ReactNode } from 'react';
import { MASK_BLOCKS } from '../../src/contract/mask-blocks.ts';
import { clamp, rounded } from '../../src/contract/numbers.ts';
import { LIMITS, type Geometry } from '../../src/contract/settings.ts';
import type { Units } from '../../src/contract/units.ts';
import { Choices, Stepper } from '../shared/controls.tsx';
import { LengthEntry } from './length-entry.tsx';

export interface DraftProps {
  readonly draft: Geometry;
  readonly onChange: (changes: Partial<Geometry>) => void;
}

export const LENGTHS = [
  ['headerWidthM', 'Header width', 'large'],
  ['cameraHeightM', 'Camera above ground', 'large'],
  ['cameraSetbackM', 'Camera behind cutter bar', 'large'],
  ['cameraOffsetM', 'Camera right (+) or left (−) of middle', 'small'],
  ['overlapM', 'Overlap to keep', 'small'],
] as const;

/** Makers quote the diagonal; these are the widths that it gives on a 16:9 picture. */
const LENSES = [
  ['53', 'Narrow', 'sold as 60°'],
  ['70', 'Standard', 'sold as 78°'],
  ['82', 'Wide', 'sold as 90°'],
] as const;

export function MeasureStep({ draft, onChange, units }: DraftProps & { units: Units }): ReactNode {
  return LENGTHS.map(([key, label, scale]) => (
    <LengthEntry
      key={key}
      label={label}
      valueM={draft[key]}
      limitsM={LIMITS[key]}
      units={units}
      scale={scale}
      onChange={(valueM) => onChange({ [key]: valueM })}
    />
  ));
}

export function HorizonStep({ draft, onChange }: DraftProps): ReactNode {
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
          {name}
          <small>{sold}</small>
        </span>,
      ] as const,
  );
  return (
    <>
      <p>
        Drag the blue line to where the field meets the sky or the trees. The yellow lines should meet the header’s
        tips.
      </p>
      {stepper('horizonY', 'Horizon height', -0.004, `${(100 * (1 - draft.horizonY)).toFixed(1)} %`)}
      {stepper('horizonTiltDeg', 'Horizon tilt', 0.25, `${draft.horizonTiltDeg.toFixed(2)}°`)}
      <Choices
        label="Lens"
        options={lenses}
        value={lenses.find(([degrees]) => Number(degrees) === draft.fieldOfViewDeg)?.[0]}
        onChoose={(degrees) => onChange({ fieldOfViewDeg: Number(degrees) })}
      />
      {stepper('fieldOfViewDeg', 'Width of view', 1, `${draft.fieldOfViewDeg.toFixed(0)}°`)}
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
      <p>
        Raise the header as high as it goes while cutting. Then tap each square that shows the header, the reel or the
        cab.
      </p>
      <button type="button" onClick={maskNextRow}>
        Mask the lowest open row
      </button>
      <button type="button" disabled={maskedBlocks.length === 0} onClick={() => onChange({ maskedBlocks: [] })}>
        Clear the mask
      </button>
    </>
  );
}
