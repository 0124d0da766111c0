import { table } from '../../src/cli/output.ts';

const rows = [['what', 'measured', 'target', '']];

export const percent = (share: number | null) => share && 100 * share;

export async function timedMs(work: () => unknown) {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

export function report(what: string, value: number | null, unit: string, target?: ['≥' | '≤', number]) {
  const met = target && value !== null && (target[0] === '≥' ? value >= target[1] : value <= target[1]);
  const measured = value === null ? '-' : `${Number(value.toPrecision(3))}${unit}`;
  rows.push([what, measured, target ? `${target.join(' ')}${unit}` : '', target ? (met ? 'met' : 'MISSED') : '']);
  process.stderr.write(`${what}: ${measured}\n`);
}

export function printReport() {
  console.log(table(rows));
}
