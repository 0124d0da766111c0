// The edge in metres, as a gentle curve ahead of the header.
import { Matrix, solve } from 'ml-matrix';
import { mean, quantile } from '../contract/numbers.ts';
import type { CropSide, Edge } from '../contract/sighting.ts';
import type { CameraModel, MachinePoint } from './camera-model.ts';

/** Further on, a tenth of a degree of bounce moves the edge by decimetres. */
const MAX_AHEAD_M = 28;
const MIN_POINTS = 4;
const MIN_LENGTH_M = 3;
/** How well the boundary is placed in the picture, and so how its error grows with distance. */
const POINT_ERROR_RAD = 0.004;
/** Edges are mostly straight: a bend is believed only as far as the points demand it. */
const USUAL_BEND_RAD_PER_M = 0.003;
/** A tighter bend than 50 m is a corner of the crop, from which nothing can be carried back to the header. */
const MAX_BEND_RAD_PER_M = 0.02;
/** A point this many errors off the curve has half its weight, and further off soon none. */
const OUTLIER_ERRORS = 2.5;

export interface GroundEdge {
  /** Where the edge passes the cutter bar. */
  readonly rightM: number;
  readonly headingRad: number;
  readonly bendRadPerM: number;
}

export function edgeRightM({ rightM, headingRad, bendRadPerM }: GroundEdge, aheadM: number): number {
  return rightM + Math.tan(headingRad) * aheadM + (bendRadPerM * aheadM ** 2) / 2;
}

/** How far each point is from the curve, in its own errors. */
function errorsFrom(curve: GroundEdge, points: readonly MachinePoint[], setbackM: number): number[] {
  return points.map(
    ({ rightM, aheadM }) => Math.abs(rightM - edgeRightM(curve, aheadM)) / (POINT_ERROR_RAD * (aheadM + setbackM)),
  );
}

/** The straight line that most points agree on. A few near ones on a shadow, or on the crop's corner, cannot turn it. */
function agreedLine(points: readonly MachinePoint[], setbackM: number): GroundEdge {
  const apart = Math.ceil(points.length / 3);
  const lines = points.slice(apart).map((near, index): GroundEdge => {
    const slope = (points[index].rightM - near.rightM) / (points[index].aheadM - near.aheadM);
    return { rightM: near.rightM - slope * near.aheadM, headingRad: Math.atan(slope), bendRadPerM: 0 };
  });
  const disagreements = lines.map((line) => quantile(errorsFrom(line, points, setbackM), 0.6));
  return lines[Math.max(0, disagreements.indexOf(Math.min(...disagreements)))];
}

function fitCurve(points: readonly MachinePoint[], setbackM: number): GroundEdge {
  let curve = agreedLine(points, setbackM);
  for (let pass = 0; pass < 4; pass++) {
    const errors = errorsFrom(curve, points, setbackM);
    const outlier = OUTLIER_ERRORS * Math.max(1, quantile(errors, 0.5));
    const rows = [[0, 0, 1 / USUAL_BEND_RAD_PER_M]];
    const values = [0];
    for (const [index, { rightM, aheadM }] of points.entries()) {
      const weight = 1 / (POINT_ERROR_RAD * (aheadM + setbackM)) / (1 + (errors[index] / outlier) ** 2);
      rows.push([weight, weight * aheadM, (weight * aheadM ** 2) / 2]);
      values.push(weight * rightM);
    }
    const [rightM, slope, bendRadPerM] = solve(new Matrix(rows), Matrix.columnVector(values)).to1DArray();
    curve = { rightM, headingRad: Math.atan(slope), bendRadPerM };
  }
  return curve;
}

/** 1 when the crop lies to the right of its edge, and so the header's left tip runs along it. */
export function towardsCrop(cropSide: CropSide): 1 | -1 {
  return cropSide === 'right' ? 1 : -1;
}

/** A row or lane on the ground. It is straight in the picture, so its two nearest points fix it. */
export function groundRow({ boundary }: Edge, camera: CameraModel): GroundEdge | undefined {
  const [far, near] = boundary.slice(-2).map((point) => camera.toMachine(point, 0));
  if (!far || !near || far.aheadM <= near.aheadM) return undefined;
  const slope = (far.rightM - near.rightM) / (far.aheadM - near.aheadM);
  return { rightM: near.rightM - slope * near.aheadM, headingRad: Math.atan(slope), bendRadPerM: 0 };
}

/**
 * A camera over the crop sees the top of the crop wall as the boundary; one over the stubble sees the wall's foot.
 * A row has no wall. Gives nothing if too little of the edge is near enough to measure.
 */
export function groundEdge(edge: Edge, camera: CameraModel, cropHeightM: number): GroundEdge | undefined {
  const { cropSide } = edge.line;
  if (!cropSide) return groundRow(edge, camera);
  const { cameraOffsetM, cameraSetbackM } = camera.geometry;
  const fitAt = (heightM: number): GroundEdge | undefined => {
    const points = edge.boundary
      .map((point) => camera.toMachine(point, heightM))
      .filter(
        (point): point is MachinePoint =>
          point !== undefined && point.aheadM <= MAX_AHEAD_M && point.aheadM > 0.5 - cameraSetbackM,
      );
    const distancesM = points.map(({ aheadM }) => aheadM);
    if (points.length < MIN_POINTS || Math.max(...distancesM) - Math.min(...distancesM) < MIN_LENGTH_M)
      return undefined;
    const curve = fitCurve(points, cameraSetbackM);
    return Math.abs(curve.bendRadPerM) <= MAX_BEND_RAD_PER_M ? curve : undefined;
  };
  const top = fitAt(cropHeightM);
  if (!top) return undefined;
  const besideCameraM = top.rightM - Math.tan(top.headingRad) * cameraSetbackM;
  const overCrop = (cameraOffsetM - besideCameraM) * towardsCrop(cropSide) > 0;
  return overCrop ? top : fitAt(0);
}

export function meanEdge(edges: readonly GroundEdge[]): GroundEdge {
  return {
    rightM: mean(edges.map(({ rightM }) => rightM)),
    headingRad: mean(edges.map(({ headingRad }) => headingRad)),
    bendRadPerM: mean(edges.map(({ bendRadPerM }) => bendRadPerM)),
  };
}
