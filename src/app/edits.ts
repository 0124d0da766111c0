// Changes to the settings, each a function from the old to the new.
import type { Target } from '../contract/card.ts';
import {
  MIN_CAMERA_CLEARANCE_M,
  type FieldRecord,
  type Geometry,
  type Machine,
  type Settings,
  type Trims,
} from '../contract/settings.ts';
import { formatLength } from '../contract/units.ts';
import { CONSOLE_TEXT } from '../text/console.ts';

/** Names that differ only in letter case are the same name. */
function sameName(first: string, second: string): boolean {
  return first.localeCompare(second, 'en', { sensitivity: 'accent' }) === 0;
}

function withFirst<Item extends { name: string }>(items: readonly Item[], first: Item): Item[] {
  return [first, ...items.filter(({ name }) => !sameName(name, first.name))];
}

function hasClearance({ cameraHeightM }: Geometry, { cropHeightM }: FieldRecord): boolean {
  return cameraHeightM - cropHeightM >= MIN_CAMERA_CLEARANCE_M;
}

/** Rows are measured on the ground, whatever their height. */
function requireClearance(
  { geometry, rowsOnly }: Pick<Machine, 'geometry' | 'rowsOnly'>,
  field: FieldRecord,
  { preferences: { units } }: Settings,
): void {
  if (!rowsOnly && !field.target && !hasClearance(geometry, field))
    throw new Error(CONSOLE_TEXT.refusals.cameraTooLow(formatLength(MIN_CAMERA_CLEARANCE_M, units, 'small')));
}

/** The camera or file in use, with the shape of its pictures once one has come. */
export type View = Pick<Machine, 'sourceKey' | 'aspect'>;

const ASPECT_TOLERANCE = 0.01;

function isSetUpFor(machine: Machine, { sourceKey, aspect }: View): boolean {
  return (
    machine.sourceKey === sourceKey &&
    !(aspect && machine.aspect && Math.abs(aspect - machine.aspect) > ASPECT_TOLERANCE)
  );
}

export function machineFor({ machines, fields }: Settings, view: View, target: Target): Machine | undefined {
  const machine = machines.at(0);
  if (!machine || !isSetUpFor(machine, view)) return undefined;
  return target !== 'edge' || (!machine.rowsOnly && hasClearance(machine.geometry, fields[0])) ? machine : undefined;
}

/** The second camera's set-up is the last that was made while it was the first. */
export function lowMachineFor({ machines }: Settings, view: View): Machine | undefined {
  return machines.find((machine) => isSetUpFor(machine, view));
}

/** A zero holds only for the geometry that it was taken with; the mask and the overlap do not move the edge. */
export function withMachine(
  settings: Settings,
  name: string,
  view: View,
  geometry: Geometry,
  target: Target,
): Settings {
  const earlier = settings.machines.find((machine) => sameName(machine.name, name) && isSetUpFor(machine, view));
  const rowsOnly = (target !== 'edge' && (!earlier || earlier.rowsOnly)) || undefined;
  if (target === 'edge') requireClearance({ geometry }, settings.fields[0], settings);
  const placing = (of: Geometry): string => JSON.stringify({ ...of, maskedBlocks: [], overlapM: 0 });
  const trims = earlier && placing(earlier.geometry) === placing(geometry) ? earlier.trims : {};
  return {
    ...settings,
    machines: withFirst(settings.machines, {
      name,
      ...view,
      aspect: view.aspect ?? earlier?.aspect,
      geometry,
      rowsOnly,
      trims,
    }),
  };
}

export function withMachineInUse(settings: Settings, name: string): Settings {
  const machine = settings.machines.find((candidate) => sameName(candidate.name, name));
  if (!machine) throw new Error(CONSOLE_TEXT.refusals.noSuchMachine(name));
  requireClearance(machine, settings.fields[0], settings);
  return { ...settings, machines: withFirst(settings.machines, machine) };
}

/** Puts the machine last used with this camera or file in use, if there is one. */
export function withMachineOf(settings: Settings, sourceKey: string): Settings {
  const machine = settings.machines.find((candidate) => candidate.sourceKey === sourceKey);
  return machine ? { ...settings, machines: withFirst(settings.machines, machine) } : settings;
}

export function withTrims(settings: Settings, machine: Machine, trims: Trims): Settings {
  return { ...settings, machines: settings.machines.map((each) => (each === machine ? { ...machine, trims } : each)) };
}

export function withField(settings: Settings, field: FieldRecord): Settings {
  if (settings.machines.length > 0) requireClearance(settings.machines[0], field, settings);
  const earlier = settings.fields.find(({ name }) => sameName(name, field.name));
  const previousModel = earlier && earlier.model !== field.model ? (earlier.model ?? null) : earlier?.previousModel;
  return { ...settings, fields: withFirst(settings.fields, { ...field, previousModel }) };
}

export function withOperator(settings: Settings, operator: string): Settings {
  return { ...settings, operators: [operator, ...settings.operators.filter((name) => !sameName(name, operator))] };
}
