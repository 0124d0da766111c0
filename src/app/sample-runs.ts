// A few short runs to try Review on: simulated drives, through the real model, guidance and recording.
import { Decoder } from '../capture/decoder.ts';
import { RAD_PER_DEG } from '../contract/numbers.ts';
import { DEFAULT_SETTINGS } from '../contract/settings.ts';
import { readModel } from '../engine/model-file.ts';
import { SHIPPED_EDGE_MODEL } from '../engine/paths.ts';
import { Perception } from '../engine/perception.ts';
import { Guide } from '../guidance/guide.ts';
import { NO_TRIM } from '../guidance/steering.ts';
import type { Archive } from '../runs/database.ts';
import { RunLog } from '../runs/run-log.ts';
import { cuttingXM, renderCabView, type CabScene } from '../sim/cab-view.ts';
import { DEMO_FIELD, DEMO_GEOMETRY, DemoDrive } from '../sim/demo.ts';
import { EdgeTracker } from '../vision/edge-tracker.ts';

const SIZE = { width: 512, height: 288 };
const FRAME_S = 0.2;
const [PASS_S, TURN_S] = [13, 4];
const SPEED_M_PER_S = 1.5;
const DEGREE_M = 111_195;
const { rig } = new DemoDrive().advance(0);

interface Sample {
  readonly machine: string;
  readonly operator: string;
  /** Into the crop, which leaves a strip of it standing. */
  readonly biasM: number;
  readonly wanderM: number;
  readonly dustAtS?: number;
  readonly flagAtS?: number;
}

const SAMPLES: readonly Sample[] = [
  { machine: 'Simulated combine 1', operator: 'Steady driver', biasM: 0, wanderM: 0.08 },
  { machine: 'Simulated combine 2', operator: 'Weaving driver', biasM: 0.05, wanderM: 0.38, flagAtS: 10 },
  { machine: 'Simulated combine 3', operator: 'Wary driver', biasM: -0.25, wanderM: 0.1, dustAtS: 22 },
];

/** Up one side of the crop, a turn over stubble, and back. The place is on the equator, at sea: no real field. */
function sceneAt(
  { biasM, wanderM, dustAtS = Infinity }: Sample,
  timeS: number,
): CabScene & { eastM: number; northM: number } {
  const turned = Math.min(1, Math.max(0, (timeS - PASS_S) / TURN_S));
  const isTurning = turned > 0 && turned < 1;
  const field = {
    ...DEMO_FIELD,
    layout: {
      ...DEMO_FIELD.layout,
      bendM: 0,
      endYM: turned === 1 ? Infinity : isTurning ? -100 : SPEED_M_PER_S * PASS_S + 6,
    },
    light: { ...DEMO_FIELD.light, dust: timeS >= dustAtS && timeS < dustAtS + 4 ? 0.97 : 0 },
  };
  const strayM = biasM + wanderM * Math.sin(timeS / 2.2 - 3);
  const headingRad = Math.atan((wanderM * Math.cos(timeS / 2.2 - 3)) / 2.2 / SPEED_M_PER_S) / 3;
  const yM = SPEED_M_PER_S * timeS;
  const xM = cuttingXM(field, rig, yM, DEMO_GEOMETRY.overlapM) + strayM;
  const radiusM = 8;
  return {
    field,
    rig,
    pose: { xM, yM, headingRad, timeS, headerLiftM: isTurning ? 0.3 : 0.04, vibrationRad: 0.06 * RAD_PER_DEG },
    eastM: radiusM * (1 - Math.cos(Math.PI * turned)) + strayM * Math.cos(Math.PI * turned),
    northM:
      SPEED_M_PER_S * Math.min(timeS, PASS_S, 2 * PASS_S + TURN_S - timeS) + (radiusM / 2) * Math.sin(Math.PI * turned),
  };
}

async function record({ database, dataDir }: Archive, perception: Perception, sample: Sample): Promise<void> {
  const { machine, operator, flagAtS } = sample;
  const { id: modelId, card } = perception.model;
  const facts = { source: 'Simulated field', simulated: true, modelId, target: 'edge', machine, operator } as const;
  const setup = {
    ...DEFAULT_SETTINGS.preferences,
    geometry: DEMO_GEOMETRY,
    trims: { right: NO_TRIM },
    cropHeightM: DEMO_FIELD.layout.cropHeightM,
    paused: false,
  };
  const scenes = Array.from({ length: (2 * PASS_S + TURN_S) / FRAME_S }, (_, id) => sceneAt(sample, id * FRAME_S));
  const raw = `-probesize 32 -f rawvideo -pixel_format rgb24 -video_size ${SIZE.width}x${SIZE.height} -i pipe:0`;
  const decoder = new Decoder({ args: raw.split(' ') }, { size: card.input, copy: 'jpeg' });
  const { stdin } = decoder.ffmpeg;
  const render = (id: number): void => {
    if (id < scenes.length)
      stdin.write(renderCabView(scenes[id], SIZE).rgb, (error) => error ?? setImmediate(render, id + 1));
    else stdin.end();
  };
  render(0);

  const [guide, tracker] = [new Guide(setup), new EdgeTracker()];
  let log: RunLog | undefined;
  let id = 0;
  try {
    for await (const frame of decoder) {
      const { picture, copy: jpeg = new Uint8Array() } = frame;
      const atMs = Math.round(1000 * FRAME_S * id);
      const seen = await perception.see(picture, guide.aids(atMs));
      const sighting = tracker.update(seen.sighting, atMs);
      const advice = guide.step({ sighting, picture, aspect: SIZE.height / SIZE.width, atMs });
      const result = { ...seen, id, capturedAtMs: atMs, sighting, advice, jpeg, frame };
      log ??= new RunLog(dataDir, { ...facts, field: 'Simulated field', crop: 'Wheat' }, result, new Date());
      log.frame(setup, result);
      log.film(result);
      const { eastM, northM } = scenes[id++];
      const place = { latitudeDeg: northM / DEGREE_M, longitudeDeg: eastM / DEGREE_M };
      log.position({ ...place, speedMPerS: SPEED_M_PER_S, timeOfDayMs: atMs }, atMs);
      // Known to the log from the start, it is mended like any run if this is cut short.
      if (atMs % 5000 === 0) log.commit(database);
      if (atMs / 1000 === flagAtS) log.event('flag', atMs);
    }
  } finally {
    await log?.end();
    log?.commit(database);
  }
}

export async function addSampleRun(archive: Archive, index: number): Promise<void> {
  const perception = await Perception.start(await readModel(SHIPPED_EDGE_MODEL), 'auto');
  try {
    await record(archive, perception, SAMPLES[index % SAMPLES.length]);
  } finally {
    perception.close();
  }
}
