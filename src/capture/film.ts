// A run's video: JPEGs in, small H.264 out, one picture for each and in their order.
import type { Size } from '../contract/picture.ts';
import { VIDEO_FRAMES_PER_S } from '../contract/review.ts';
import { startFfmpeg, type Ffmpeg } from './ffmpeg.ts';

const VIDEO_WIDTH = 640;
/** A hard cap of 450 MB an hour. */
const MAX_RATE = '1000k';
/** The delimiter that starts each picture. H.264 escapes these bytes everywhere else. */
export const PICTURE_START = Buffer.of(0, 0, 0, 1, 9);

export function startFilm({ width }: Size): Ffmpeg {
  const rate = String(VIDEO_FRAMES_PER_S);
  return startFfmpeg(
    [
      // Decoding a JPEG straight to half its size costs less than decoding and then scaling it.
      `-threads 1 -lowres ${width >= 2 * VIDEO_WIDTH ? 1 : 0} -probesize 32 -analyzeduration 1`,
      `-f image2pipe -c:v mjpeg -framerate ${rate} -i pipe:0 -filter_threads 1`,
      `-vf scale='min(${VIDEO_WIDTH},2*trunc(iw/2))':-2:flags=fast_bilinear,format=yuv420p -color_range tv -colorspace bt470bg`,
      // At a constant rate, a JPEG that cannot be decoded still takes up its place.
      `-fps_mode cfr -r ${rate} -c:v libx264 -threads 1 -preset superfast -tune zerolatency -crf 23`,
      `-maxrate ${MAX_RATE} -bufsize ${MAX_RATE} -g ${rate} -x264-params aud=1:scenecut=0`,
      '-flush_packets 1 -f h264 pipe:1',
    ].flatMap((words) => words.split(' ')),
  );
}

export function splitPictures(video: Buffer): Buffer[] {
  const pictures: Buffer[] = [];
  for (let start = video.indexOf(PICTURE_START); start >= 0;) {
    const next = video.indexOf(PICTURE_START, start + PICTURE_START.length);
    pictures.push(video.subarray(start, next < 0 ? undefined : next));
    start = next;
  }
  return pictures;
}
