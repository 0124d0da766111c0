// The shipped model and the back ends that run it.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { rememberedTrials } from '../src/engine/backend-trials.ts';
import { openReader } from '../src/engine/session.ts';
import type { Reader } from '../src/readers/reader.ts';
import { readModel, type Model } from '../src/engine/model-file.ts';
import { CACHE_DIR, SHIPPED_EDGE_MODEL } from '../src/engine/paths.ts';
import { Perception } from '../src/engine/perception.ts';
import { Graph } from '../src/nets/graph.ts';
import { renderCabView } from '../src/sim/cab-view.ts';
import { renderClutter } from '../src/sim/clutter.ts';
import { DemoDrive } from '../src/sim/demo.ts';
import { scoreFrames } from '../src/training/evaluation.ts';
import { VIEW_SIZE } from '../src/training/examples.ts';
import { summarise } from '../src/training/scores.ts';
import { simulatedFrames } from '../src/training/test-frames.ts';
import { shrunk } from '../src/vision/shrink.ts';
import { swiftShaderEnv } from './support/browser.ts';
import { SMALL, demoView, scratchDir, writeFile } from './support/files.ts';

let model: Model;
let reader: Reader;
const picture = shrunk(demoView(), VIEW_SIZE);
beforeAll(async () => {
  model = await readModel(SHIPPED_EDGE_MODEL);
  reader = await openReader(model, 'cpu');
});
afterEach(() => vi.unstubAllEnvs());

describe('the shipped model', () => {
  test('is small, and its card names its data and their terms', () => {
    expect(statSync(SHIPPED_EDGE_MODEL).size).toBeLessThan(10e6);
    expect(model.card.data.join('\n')).toMatch(/GloCrop-UNet.*no licence/);
  });

  test('reads simulated fields that it has not seen', async () => {
    const scores = summarise(await scoreFrames(reader, simulatedFrames(300, 25)));
    expect(scores.iou).toBeGreaterThan(0.96);
    expect(scores.found).toBeGreaterThan(0.9);
    expect(scores.lateralError).toBeLessThan(0.013);
    expect(scores.misleading).toBe(0);
  });

  test.each([
    ['crop', 900, 1],
    ['stubble', -900, 0],
  ])('gives no line in solid %s', async (_name, xM, cropShare) => {
    const scene = new DemoDrive().advance(0.1);
    const view = renderCabView({ ...scene, pose: { ...scene.pose, xM } }, SMALL);
    expect(await reader.see(shrunk(view, VIEW_SIZE))).toMatchObject({
      reason: 'no-edge',
      cropShare: expect.closeTo(cropShare, 1),
    });
  });

  test('gives no line in pictures that are no field', async () => {
    const reasons = [];
    for (let seed = 0; seed < 60; seed++) reasons.push((await reader.see(renderClutter(seed, VIEW_SIZE))).reason);
    expect(reasons).not.toContain(undefined);
    expect(reasons.filter((reason) => reason === 'no-field').length).toBeGreaterThan(30);
  });

  test('calls a crop of a colour that it never saw unfamiliar, however clear its edge', async () => {
    const scene = new DemoDrive().advance(0.1);
    const field = { ...scene.field, look: { ...scene.field.look, cropColour: [70, 170, 60] as const } };
    expect((await reader.see(shrunk(renderCabView({ ...scene, field }, SMALL), VIEW_SIZE))).reason).toBe(
      'unfamiliar-field',
    );
  });
});

describe('back ends', () => {
  test.for(['wasm', 'webgpu'] as const)('%s agrees with cpu', async (backend, { skip }) => {
    const software = swiftShaderEnv();
    skip(backend === 'webgpu' && !software, "Chromium's SwiftShader is not here");
    for (const [name, value] of Object.entries(software ?? {})) vi.stubEnv(name, value);
    const expected = await reader.see(picture);
    const perception = await Perception.start(model, backend);
    const seen = await perception.see(picture).finally(() => perception.close());
    expect(seen.backend).toBe(backend);
    expect(seen.sighting.edge?.line).toEqual({
      x0: expect.closeTo(expected.edge?.line.x0 ?? NaN, 4),
      x1: expect.closeTo(expected.edge?.line.x1 ?? NaN, 4),
      cropSide: 'right',
    });
    expect(
      Math.max(...seen.sighting.mask.values.map((value, cell) => Math.abs(value - expected.mask.values[cell]))),
    ).toBeLessThanOrEqual(1);
  });

  test('auto takes the fastest that is right, and remembers the trials', async () => {
    rmSync(CACHE_DIR, { recursive: true, force: true });
    const perception = await Perception.start(model, 'auto');
    perception.close();
    const trials = (await rememberedTrials(model)) ?? [];
    expect(trials.map(({ backend }) => backend).toSorted()).toEqual(['cpu', 'wasm', 'webgpu']);
    expect(trials.find(({ backend }) => backend === perception.backend)?.msPerFrame).toBe(
      Math.min(...trials.map(({ msPerFrame }) => msPerFrame ?? Infinity)),
    );
  });

  test.each([
    ['auto', true],
    ['wasm', false],
  ] as const)('a killed helper is restarted; with %s, on the next back end: %s', async (choice, movesOn) => {
    const perception = await Perception.start(model, choice);
    const first = perception.backend;
    process.kill(perception.helperPid ?? NaN, 'SIGKILL');
    const seen = await perception.see(picture).finally(() => perception.close());
    expect([seen.sighting.edge?.line.cropSide, seen.backend !== first]).toEqual(['right', movesOn]);
  });

  test('one that gets the known answer wrong is refused', async () => {
    const knownAnswer = model.card.knownAnswer.map((score) => score + 0.1);
    await expect(Perception.start({ ...model, card: { ...model.card, knownAnswer } }, 'cpu')).rejects.toThrow(
      'known answer',
    );
  });
});

test.each([
  ['not an ONNX model', readFileSync(SHIPPED_EDGE_MODEL).subarray(0, 50_000)],
  ['not a Cutline model', new Graph().encode()],
  ['made by a newer Cutline', new Graph().encode({ 'cutline.card': '{"format":99}' })],
  ['input: ', new Graph().encode({ 'cutline.card': '{"format":1}' })],
])('a bad model file is refused: %s', async (cause, bytes) => {
  const path = writeFile(join(scratchDir(), 'bad.onnx'), bytes);
  await expect(readModel(path)).rejects.toThrow(`${path}: ${cause}`);
});
