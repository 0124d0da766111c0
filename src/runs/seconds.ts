// A run second by second: worked out from its frames, so that a long run's charts and figures need not read them all.
import type { GuidanceState } from '../contract/advice.ts';
import type { CropSide } from '../contract/sighting.ts';
import { inShortWrite, sql, type RunDatabase } from './database.ts';

const FRAMES_AT_A_TIME = 6000;

/** Starts at the last second that it wrote, which may have grown. False once there is no more to do. */
export function sumUpSeconds(database: RunDatabase, runKey: number): boolean {
  const { changes } = sql(
    database,
    `INSERT OR REPLACE INTO seconds
     SELECT @runKey, CAST(time_ms / 1000 AS INTEGER) AS second, min(frame),
            iif(avg(state = 'guiding') >= 0.5, 'guiding', min(nullif(state, 'guiding'))), max(crop_side),
            avg(offset_m), min(offset_m), max(offset_m), min(heading_rad), max(heading_rad), min(confidence), max(confidence)
     FROM (SELECT * FROM frames WHERE run = @runKey
             AND frame >= coalesce((SELECT first_frame FROM seconds WHERE run = @runKey ORDER BY second DESC LIMIT 1), 0)
           ORDER BY frame LIMIT ${FRAMES_AT_A_TIME})
     GROUP BY second`,
  ).run({ runKey });
  return changes > 1;
}

/** For a run from an earlier release, or from a bundle. */
export async function sumUpAllSeconds(database: RunDatabase, runKey: number): Promise<void> {
  const isBehind = sql<number>(
    database,
    `SELECT (SELECT CAST(time_ms / 1000 AS INTEGER) FROM frames WHERE run = @runKey ORDER BY frame DESC LIMIT 1)
            IS NOT (SELECT max(second) FROM seconds WHERE run = @runKey)`,
  ).pluck();
  if (isBehind.get({ runKey })) while (await inShortWrite(database, () => sumUpSeconds(database, runKey)));
}

export interface Second {
  readonly second: number;
  readonly state: GuidanceState;
  readonly cropSide: CropSide | null;
  readonly offsetM: number | null;
  readonly latitudeDeg: number | null;
  readonly longitudeDeg: number | null;
  readonly speedMPerS: number | null;
}

export function secondsOf(database: RunDatabase, runKey: number): Second[] {
  return sql<Second>(
    database,
    `SELECT second, state, crop_side AS cropSide, offset_m AS offsetM, latitude_deg AS latitudeDeg,
            longitude_deg AS longitudeDeg, speed_m_per_s AS speedMPerS
     FROM seconds LEFT JOIN positions USING (run, second) WHERE run = ? ORDER BY second`,
  ).all(runKey);
}

/** A condition on `frames` for the whole seconds around `@fromMs` to `@toMs`, which uses the table's key. */
export const FRAMES_AROUND = `run = @runKey
  AND frame >= coalesce((SELECT first_frame FROM seconds WHERE run = @runKey AND second <= @fromMs / 1000.0 - 1
                         ORDER BY second DESC LIMIT 1), 0)
  AND frame <= coalesce((SELECT first_frame FROM seconds WHERE run = @runKey AND second > @toMs / 1000.0
                         ORDER BY second LIMIT 1), 1e15)`;
