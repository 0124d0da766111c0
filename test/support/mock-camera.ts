import { Decoder } from '../../src/capture/decoder.ts';
import type { FrameSource } from '../../src/capture/frame-source.ts';
import { keepOpen } from '../../src/capture/reopening.ts';
import type { Picture, Size } from '../../src/contract/picture.ts';
import { cuttingXM, renderCabView } from '../../src/sim/cab-view.ts';
import { DemoDrive } from '../../src/sim/demo.ts';
import type { FieldLook } from '../../src/sim/field.ts';

const SIZE = { width: 512, height: 288 };
const FRAME_MS = 100;

/** A camera that the test can stall, freeze, unplug and resize. Its frames pass through ffmpeg and the code that reopens a real one. */
export function mockCamera(look: Partial<FieldLook> = {}, view?: { key: string; picture: (size: Size) => Picture }) {
  const drive = new DemoDrive();
  const camera = {
    state: 'working' as 'working' | 'stalled' | 'frozen' | 'unplugged',
    size: SIZE,
    opened: 0,
    shiftM: 0,
  };
  let picture: Uint8Array = new Uint8Array();
  /** Exactly on line, but for `shiftM` to the right. */
  const nextScene = () => {
    const { field, rig, pose } = drive.advance(FRAME_MS / 1000);
    const straight = { ...field, layout: { ...field.layout, bendM: 0 }, look: { ...field.look, ...look } };
    return {
      field: straight,
      rig,
      pose: { ...pose, xM: cuttingXM(straight, rig, 0, 0.15) + camera.shiftM, headingRad: 0 },
    };
  };
  const source: FrameSource = {
    kind: 'camera',
    key: view?.key ?? 'camera:mock',
    name: view?.key ?? 'Mock camera',
    run: (size, sink, signal) =>
      keepOpen(
        () => {
          if (camera.state === 'unplugged') throw new Error('It is not plugged in.');
          camera.opened++;
          const args = ['-probesize', '32', '-threads', '1', '-f', 'ppm_pipe', '-i', 'pipe:0'];
          const decoder = new Decoder({ args }, { size, copy: 'jpeg' });
          const timer = setInterval(() => {
            const { width, height } = camera.size;
            if (camera.state === 'working')
              picture = Buffer.concat([
                Buffer.from(`P6\n${width} ${height}\n255\n`),
                (view?.picture(camera.size) ?? renderCabView(nextScene(), camera.size)).rgb,
              ]);
            if (camera.state === 'working' || camera.state === 'frozen') decoder.ffmpeg.stdin.write(picture);
            if (camera.state === 'unplugged') decoder.ffmpeg.stdin.end();
          }, FRAME_MS);
          void decoder.ffmpeg.ended.then(() => clearInterval(timer));
          return decoder;
        },
        sink,
        signal,
      ),
  };
  return Object.assign(camera, { source });
}
