import { type ReactNode } from 'react';
import type { Hint } from '../../src/contract/advice.ts';
import { isReadable } from '../../src/contract/display.ts';
import type { Machine } from '../../src/contract/settings.ts';
import { CameraModel, type MachinePoint } from '../../src/guidance/camera-model.ts';
import { edgeRightM, towardsCrop } from '../../src/guidance/ground-edge.ts';
import { NO_TRIM, aimRightM, missedM } from '../../src/guidance/steering.ts';
import type { LiveFrame } from '../shared/connection.ts';
import { Overlay, RimmedLine, aspectOf, svgPoints } from '../shared/live-picture.tsx';
import { ActivationMap, CropMask, EdgeTrace } from '../shared/sighting-overlay.tsx';

const PATH_DISTANCES_M = [0, 2, 4, 6, 8, 10, 12];

/** Where the header's tips will pass if the machine runs straight on, and the strip between the near tip and the edge. In row mode, where the camera will. */
function HeaderPath({
  hint,
  machine,
  aspect,
  cropHeightM,
}: {
  hint: Hint;
  machine: Machine;
  aspect: number;
  cropHeightM: number;
}): ReactNode {
  const { measures, cropSide } = hint;
  if (!measures) return undefined;
  const { geometry, trims } = machine;
  const camera = new CameraModel(geometry, aspect);
  const trim = trims[cropSide ?? 'row'] ?? NO_TRIM;
  const track = (rightM: number, headingRad = 0, bendRadPerM = 0): MachinePoint[] => {
    const curve = { rightM: rightM + trim.offsetM, headingRad: headingRad + trim.headingRad, bendRadPerM };
    return PATH_DISTANCES_M.map((aheadM) => ({ aheadM, rightM: edgeRightM(curve, aheadM) }));
  };
  if (!cropSide) {
    const [nearest, ...others] = track(aimRightM(geometry, cropSide));
    // A point right under a camera that looks up lies behind its lens.
    return <RimmedLine className="path" points={svgPoints(camera, [{ ...nearest, aheadM: 0.05 }, ...others], 0)} />;
  }
  const tipM = (-towardsCrop(cropSide) * geometry.headerWidthM) / 2;
  const edge = track(aimRightM(geometry, cropSide) + measures.offsetM, measures.headingRad, measures.bendRadPerM);
  const drawn = (places: readonly MachinePoint[]): string => svgPoints(camera, places, cropHeightM);
  return (
    <>
      <pattern id="hatch" width="14" height="14" patternUnits="userSpaceOnUse" patternTransform="rotate(-35)">
        <rect width="14" height="14" fill="#d11" />
        <rect width="5" height="14" fill="#fff" />
      </pattern>
      <polygon
        className={missedM(measures, cropSide, geometry) > 0 ? 'missed' : 'overlapped'}
        points={drawn([...track(tipM), ...edge.toReversed()])}
      />
      <RimmedLine className="path" points={drawn(track(tipM))} />
      <RimmedLine className="path" points={drawn(track(-tipM))} />
    </>
  );
}

/** Everything here comes with the frame that it lies on. */
export function FieldOverlay({
  frame,
  machine,
  cropHeightM,
  isActivation,
}: {
  frame: LiveFrame;
  /** The mask is a class activation map, which is shown by degrees. */
  isActivation?: boolean;
  machine?: Machine;
  cropHeightM: number;
}): ReactNode {
  const { edge, advice } = frame;
  return (
    <>
      {isReadable(advice.state) && (isActivation ? <ActivationMap map={frame.mask} /> : <CropMask mask={frame.mask} />)}
      <Overlay>
        {advice.hint && machine && (
          <HeaderPath hint={advice.hint} machine={machine} aspect={aspectOf(frame)} cropHeightM={cropHeightM} />
        )}
        {edge && <EdgeTrace edge={edge} />}
      </Overlay>
    </>
  );
}
