// Changes to the settings, each a function from the old to the new.
import {
  MIN_CAMERA_CLEARANCE_M,
  type FieldRecord,
  type Geometry,
  type Machine,
  type Settings,
  type Trims,
} from '../contract/settings.ts';

/** Names that differ only in letter case are the same name. */
function sameName(first: string, second: string): boolean {
  return first.localeCompare(second, 'en', { sensitivity: 'accent' }) === 0;
}

function withFirst<Item extends { name: string }>(items: readonly Item[], first: Item): Item[] {
  return [first, ...items.filter(({ name }) => !sameName(name, first.name))];
}

function requireClearance({ cameraHeightM }: Geometry, { cropHeightM }: FieldRecord): void {
  if (cameraHeightM - cropHeightM < MIN_CAMERA_CLEARANCE_M) {
    throw new Error(`The camera must be at least ${MIN_CAMERA_CLEARANCE_M} m above the top of the crop.`);
  }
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

export function machineFor({ machines }: Settings, view: View): Machine | undefined {
  return machines.length > 0 && isSetUpFor(machines[0], view) ? machines[0] : undefined;
}

/** A zero holds only for the geometry that it was taken with; the mask and the overlap do not move the edge. */
export function withMachine(settings: Settings, name: string, view: View, geometry: Geometry): Settings {
  requireClearance(geometry, settings.fields[0]);
  const earlier = settings.machines.find((machine) => sameName(machine.name, name) && isSetUpFor(machine, view));
  const placing = (of: Geometry): string => JSON.stringify({ ...of, maskedBlocks: [], overlapM: 0 });
  const trims = earlier && placing(earlier.geometry) === placing(geometry) ? earlier.trims : {};
  return {
    ...settings,
    machines: withFirst(settings.machines, { name, ...view, aspect: view.aspect ?? earlier?.aspect, geometry, trims }),
  };
}

export function withMachineInUse(settings: Settings, name: string): Settings {
  const machine = settings.machines.find((candidate) => sameName(candidate.name, name));
  if (!machine) throw new Error(`There is no machine called ${name}.`);
  requireClearance(machine.geometry, settings.fields[0]);
  return { ...settings, machines: withFirst(settings.machines, machine) };
}

/** Puts the machine last used with this camera or file in use, if there is one. */
export function withMachineOf(settings: Settings, sourceKey: string): Settings {
  const machine = settings.machines.find((candidate) => candidate.sourceKey === sourceKey);
  return machine ? { ...settings, machines: withFirst(settings.machines, machine) } : settings;
}

export function withTrims(settings: Settings, machine: Machine, trims: Trims): Settings {
  return { ...settings, machines: withFirst(settings.machines, { ...machine, trims }) };
}

export function withField(settings: Settings, field: FieldRecord): Settings {
  if (settings.machines.length > 0) requireClearance(settings.machines[0].geometry, field);
  const earlier = settings.fields.find(({ name }) => sameName(name, field.name));
  const previousModel = earlier && earlier.model !== field.model ? (earlier.model ?? null) : earlier?.previousModel;
  return { ...settings, fields: withFirst(settings.fields, { ...field, previousModel }) };
}

export function withOperator(settings: Settings, operator: string): Settings {
  return { ...settings, operators: [operator, ...settings.operators.filter((name) => !sameName(name, operator))] };
}
