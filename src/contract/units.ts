// The one place where lengths become words, and words lengths.
export type Units = 'metric' | 'imperial';
/** Machines are measured in metres or feet; crops and offsets in centimetres or inches. */
export type Scale = 'large' | 'small';

export const INCH_M = 0.0254;
const FOOT_M = 12 * INCH_M;

/** Rounded once, to the smallest unit shown, so that there is never a "12 in" beside the feet. */
export function lengthParts(lengthM: number, units: Units, scale: Scale): { number: string; unit: string } {
  if (units === 'metric') {
    const centimetres = Math.round(lengthM * 100) || 0;
    return scale === 'small'
      ? { number: String(centimetres), unit: 'cm' }
      : { number: (centimetres / 100).toFixed(2), unit: 'm' };
  }
  const inches = Math.round(lengthM / INCH_M) || 0;
  if (scale === 'small') return { number: String(inches), unit: 'in' };
  return {
    number: `${inches < 0 ? '-' : ''}${Math.floor(Math.abs(inches) / 12)} ft ${Math.abs(inches) % 12}`,
    unit: 'in',
  };
}

export function formatLength(lengthM: number, units: Units, scale: Scale): string {
  const { number, unit } = lengthParts(lengthM, units, scale);
  return `${number} ${unit}`;
}

/** To the whole metre or foot, for a distance that is known no better. */
export function formatDistance(lengthM: number, units: Units): string {
  return units === 'metric' ? `${Math.round(lengthM)} m` : `${Math.round(lengthM / FOOT_M)} ft`;
}

/** In hectares or acres, to no more digits than an estimate has. */
export function areaIn(areaM2: number, units: Units): string {
  const area = areaM2 / (units === 'metric' ? 10_000 : 43_560 * FOOT_M ** 2);
  return area.toFixed(area < 1 ? 2 : area < 100 ? 1 : 0);
}

const NUMBER = String.raw`(\d+(?:[.,]\d*)?|[.,]\d+)`;
const FEET = String.raw`(?:ft\.?|feet|foot|['′’])`;
const INCHES = String.raw`(?:in\.?|inch|inches|["″”]|'')`;
const FORMS: readonly (readonly [RegExp, ...number[]])[] = [
  [new RegExp(`^${NUMBER} ?(?:m|met(?:re|er)s?)$`), 1],
  [new RegExp(`^${NUMBER} ?cm$`), 0.01],
  [new RegExp(`^${NUMBER} ?mm$`), 0.001],
  [new RegExp(`^${NUMBER} ?${INCHES}$`), INCH_M],
  [new RegExp(`^${NUMBER} ?${FEET}(?: ?${NUMBER} ?${INCHES}?)?$`), FOOT_M, INCH_M],
];
const BARE_NUMBER = new RegExp(`^${NUMBER}$`);
const BARE_UNIT_M = { metric: { large: 1, small: 0.01 }, imperial: { large: FOOT_M, small: INCH_M } };

/** Takes `3,5`, `350 cm`, `11 ft 6 in` and `11' 6"` alike. A bare number is in the unit shown. */
export function parseLength(text: string, units: Units, scale: Scale): number | undefined {
  const [, sign, size] = /^([-−+]?) ?(.*)$/s.exec(text.trim().toLowerCase().replaceAll(/\s+/g, ' ')) ?? [];
  for (const [form, ...unitsM] of [[BARE_NUMBER, BARE_UNIT_M[units][scale]] as const, ...FORMS]) {
    const match = form.exec(size);
    if (!match) continue;
    const lengthM = unitsM.reduce(
      (total, unitM, index) => total + unitM * Number((match[index + 1] ?? '0').replace(',', '.')),
      0,
    );
    return sign === '' || sign === '+' ? lengthM : -lengthM;
  }
  return undefined;
}
