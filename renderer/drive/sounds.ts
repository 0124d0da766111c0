import { useEffect, useEffectEvent } from 'react';
import type { Preferences } from '../../src/contract/settings.ts';
import { CueTimer, type Cue } from '../../src/guidance/cues.ts';
import { liveFrame } from '../shared/connection.ts';

const CHECK_EVERY_MS = 200;
const NOTE_S = 0.16;
const VOLUME = 0.35;
/** Low for left and high for right, as on a keyboard; falling for a loss. */
const NOTES_HZ: Record<Cue, readonly number[]> = {
  'steer-left': [520, 520],
  'steer-right': [1320, 1320],
  lost: [990, 740, 490],
  'crop-end': [740, 990],
};

let audio: AudioContext | undefined;

function play(cue: Cue): void {
  audio ??= new AudioContext();
  // A browser keeps sound off until the first touch. Cues are dropped, not saved up for then.
  if (!navigator.userActivation.hasBeenActive && audio.state !== 'running') return;
  void audio.resume();
  for (const [index, frequency] of NOTES_HZ[cue].entries()) {
    const startS = audio.currentTime + index * NOTE_S * 1.3;
    const note = new OscillatorNode(audio, { frequency, type: 'triangle' });
    const envelope = new GainNode(audio, { gain: VOLUME });
    envelope.gain.setTargetAtTime(0, startS + NOTE_S - 0.04, 0.01);
    note.connect(envelope).connect(audio.destination);
    note.start(startS);
    note.stop(startS + NOTE_S);
  }
}

export function useSoundCues(preferences: Preferences): void {
  const check = useEffectEvent((cues: CueTimer) => {
    const cue = cues.update(liveFrame.get()?.advice, preferences, performance.now());
    if (cue) play(cue);
  });
  useEffect(() => {
    const cues = new CueTimer();
    const timer = setInterval(() => check(cues), CHECK_EVERY_MS);
    return () => clearInterval(timer);
  }, []);
}
