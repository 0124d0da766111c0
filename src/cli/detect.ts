import { stat } from 'node:fs/promises';
import { workingAhead } from '../capture/ahead.ts';
import { Decoder, type DecodedFrame, type DecoderOutput } from '../capture/decoder.ts';
import { decodeStill, inspectMedia, listMedia, type MediaFile } from '../capture/media-files.ts';
import { aboutFile, fileError } from '../contract/errors.ts';
import { rounded } from '../contract/numbers.ts';
import type { Size } from '../contract/picture.ts';
import type { NoEdgeReason } from '../contract/sighting.ts';
import { chosenModel } from '../engine/model-choice.ts';
import { Perception, type Perceived } from '../engine/perception.ts';
import { EdgeTracker } from '../vision/edge-tracker.ts';
import { InputOutputs, OutputNames, type OutputOptions } from './detect-outputs.ts';
import type { ModelOptions } from './options.ts';
import { printLine, printable, reportFault, showProgress, warn } from './output.ts';

type DetectOptions = ModelOptions & OutputOptions & { readonly json?: boolean };

const REASON_WORDS: Record<NoEdgeReason, string> = {
  'no-edge': 'no edge in view',
  'no-row': 'no row in view',
  'too-dark': 'too dark',
  'dust-or-glare': 'dust or glare',
  'no-field': 'no field in view',
  'unfamiliar-field': 'unfamiliar field',
  unsteady: 'the edge jumped',
};

function jsonLine(
  source: string,
  frame: number,
  { width, height }: Size,
  { sighting, backend, ms }: Perceived,
): string {
  const line = sighting.edge?.line;
  return JSON.stringify({
    source,
    frame,
    width,
    height,
    found: line !== undefined,
    confidence: rounded(sighting.confidence, 3),
    line: line && { x0: rounded(line.x0 * width, 1), x1: rounded(line.x1 * width, 1), cropSide: line.cropSide },
    reason: sighting.reason,
    cropShare: rounded(sighting.cropShare, 3),
    backend,
    ms: rounded(ms, 2),
  });
}

function plainLine(name: string, { width }: Size, { sighting }: Perceived): string {
  if (!sighting.edge) return `${printable(name)}: no line (${REASON_WORDS[sighting.reason]})`;
  const { x0, x1, cropSide } = sighting.edge.line;
  const columns = `${Math.round(x0 * width)} at the top to ${Math.round(x1 * width)} at the bottom`;
  const what = cropSide ? `crop on the ${cropSide}, edge` : 'line';
  return `${printable(name)}: ${what} from x = ${columns}, confidence ${sighting.confidence.toFixed(2)}`;
}

async function filesOf(input: string): Promise<string[]> {
  if (!(await stat(input)).isDirectory()) return [input];
  const files = await listMedia(input, 'stills and videos');
  if (files.length === 0) throw new Error('the folder holds no pictures or videos');
  return files;
}

/** A still is decoded at once, so that several can be at a time; a video waits for its turn. */
async function openInput(path: string, output: DecoderOutput): Promise<{ file: MediaFile; still?: DecodedFrame }> {
  const file = await inspectMedia(path);
  return { file, still: file.kind === 'still' ? await decodeStill(file, output) : undefined };
}

export async function detect(inputs: readonly string[], options: DetectOptions): Promise<void> {
  const model = await chosenModel(options);
  const listed: string[][] = [];
  for (const input of inputs) listed.push((await aboutFile(input, () => filesOf(input)).catch(reportFault)) ?? []);
  const paths = listed.flat();
  if (paths.length === 0) return;
  const names = new OutputNames(options, paths);
  const output: DecoderOutput = { size: model.card.input, copy: options.overlay ? 'rgb' : undefined };
  const perception = await Perception.start(model, options.backend);

  async function readInput(path: string, file: MediaFile, still?: DecodedFrame): Promise<void> {
    const decoder = still ? undefined : new Decoder(file.input, output);
    const outputs = new InputOutputs(names, path, file.kind);
    const tracker = new EdgeTracker();
    let index = 0;
    try {
      for await (const frame of decoder ?? (still ? [still] : [])) {
        const seen = await perception.see(frame.picture, { followedSide: tracker.followed(frame.timeMs)?.cropSide });
        const result = { ...seen, sighting: tracker.update(seen.sighting, frame.timeMs) };
        const name = decoder ? `${path} frame ${index}` : path;
        await printLine(
          options.json ? jsonLine(path, index, frame.sourceSize, result) : plainLine(name, frame.sourceSize, result),
        );
        await outputs.write(index++, frame, result.sighting, decoder?.framesPerS);
        if (decoder) showProgress(`${path}, frame`, index);
      }
    } finally {
      await outputs.close();
    }
    if (index === 0) throw new Error('holds no frames');
    // ffmpeg also complains of harmless quirks, such as webcams' JPEG headers, so this alone fails nothing.
    if (decoder?.ffmpeg.complaint)
      warn(`${path}: read ${index} frames, but may be damaged (${decoder.ffmpeg.complaint})`);
  }

  let done = 0;
  // An overlay holds each waiting picture at its full size.
  const ahead = options.overlay ? 3 : undefined;
  for await (const [path, opened] of workingAhead(paths, (next) => openInput(next, output), ahead)) {
    if (opened.status === 'rejected') reportFault(fileError(path, opened.reason));
    else await aboutFile(path, () => readInput(path, opened.value.file, opened.value.still)).catch(reportFault);
    showProgress('Files', ++done, paths.length);
  }
  perception.close();
}
