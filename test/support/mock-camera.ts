import { Decoder } from '../../src/capture/decoder.ts';
import type { FrameSource } from '../../src/capture/frame-source.ts';
import { keepOpen } from '../../src/capture/reopening.ts';
import { renderCabView } from '../../src/sim/cab-view.ts';
import { DemoDrive } from '../../src/sim/demo.ts';

const SIZE = { width: 512, height: 288 };
const FRAME_MS = 100;

/** A camera that the test can stall and unplug. Its frames pass through ffmpeg and the code that reopens a real one. */
export function mockCamera() {
  const drive = new DemoDrive();
  const camera = { state: 'working' as 'working' | 'stalled' | 'unplugged', opened: 0 };
  const source: FrameSource = {
    kind: 'camera',
    key: 'camera:mock',
    name: 'Mock camera',
    run: (size, sink, signal) =>
      keepOpen(
        () => {
          if (camera.state === 'unplugged') throw new Error('It is not plugged in.');
          camera.opened++;
          const args = [
            '-probesize',
            '32',
            '-f',
            'rawvideo',
            '-pix_fmt',
            'rgb24',
            '-s',
            `${SIZE.width}x${SIZE.height}`,
            '-i',
            'pipe:0',
          ];
          const decoder = new Decoder({ args }, { size, copy: 'jpeg' });
          const timer = setInterval(() => {
            if (camera.state === 'working')
              decoder.ffmpeg.stdin.write(renderCabView(drive.advance(FRAME_MS / 1000), SIZE).rgb);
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
