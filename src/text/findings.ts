// What the check-up finds, in Setup and in `cutline doctor`, and what to do about it.
export const FINDINGS_TEXT = {
  camera: {
    noneChosen: (found: readonly string[]) => `none is chosen; found ${found.join(', ') || 'none'}`,
    standIn: (source: string) => `${source} is shown in its place`,
    noPicture: 'no picture yet',
    streaming: (name: string, width: number, height: number, framesPerS: number) =>
      `${name}: ${width}×${height}, ${framesPerS} frames a second`,
    choose: 'Plug in the cab camera, and choose it in Setup.',
    allow: "Allow Cutline to use the camera; on Linux, add this user to the 'video' group.",
    replug: 'Check its plug and cable, and close any other program that uses it, another Cutline included.',
    slow: 'That is slow. Add light, use no USB hub, and close other programs.',
  },
  ffmpeg: {
    version: (version: string) => `version ${version}`,
    install:
      'Install ffmpeg 5.1 or later, with libx264: `apt install ffmpeg`, `brew install ffmpeg` or `winget install Gyan.FFmpeg`.',
  },
  backends: {
    notTimed: 'not timed yet',
    timeThem: 'Time them in Setup.',
    noneRuns: (cause: string | undefined) => `none runs: ${cause}`,
    reinstall: 'Install Cutline again.',
    timed: (timings: readonly string[], failed: readonly string[]) =>
      `${timings.join(', ')} a frame${failed.length > 0 ? `; ${failed.join(' and ')} cannot run` : ''}`,
    getNative: 'onnxruntime-node is faster. To get it, install Cutline again with ONNXRUNTIME_NODE_INSTALL=skip set.',
    wrongNumbers: (backend: string) => `${backend} gave wrong numbers and is not used. Update its driver.`,
  },
  disk: {
    free: (gigabytes: string, folder: string) => `${gigabytes} GB free in ${folder}`,
    full: 'No video is recorded. Export old runs and delete them, or free other space.',
    tight: "A shift's video may not fit. Export old runs and delete them, or free other space.",
    unwritable: 'Nothing can be stored. Free some space or make the folder writable, or use another with --data-dir.',
  },
  settings: {
    damaged: (cause: string) => `damaged: ${cause}`,
    setUpAgain: 'Open the console, which keeps the file under another name, and set up again.',
    unreadable: 'The console cannot start with it. Mend that, or use another --data-dir.',
  },
  receiver: {
    none: 'none is chosen, and guidance needs none',
    fix: 'it has a position',
    noFix: 'it has no position yet',
    openSky: 'Give its antenna a few minutes of open sky.',
    silent: 'nothing is heard',
    sendNmea: 'Set it to send NMEA, and check its port and speed in Setup.',
    cannotOpen: 'it cannot be opened',
    allow: "On Linux, add this user to the 'dialout' group.",
    replug: 'Check its cable and its port in Setup, and close any other program that uses it.',
  },
};
