// Positions and speeds from a receiver's NMEA sentences.
import { parseNmeaSentence, type Packet } from 'nmea-simple';

const KNOT_M_PER_S = 1852 / 3600;
const DAY_MS = 86_400_000;
/** Real receivers exceed the standard's 82, but not by this much. */
const MAX_SENTENCE_LENGTH = 400;
const SENTENCE = new RegExp(String.raw`\$[^$*\r\n]{5,${MAX_SENTENCE_LENGTH}}\*[\dA-Fa-f]{2}`, 'g');
/** A speed is given with the positions of the next few sentences only. */
const SPEED_HOLDS_FOR_FIXES = 6;
/** The mode letters of a measured position, as against none, dead reckoning, manual entry and a simulator. */
const MEASURED_MODE = /[ADPRF]/;

export interface Fix {
  readonly latitudeDeg: number;
  readonly longitudeDeg: number;
  readonly speedMPerS?: number;
  /** By the receiver's clock, since midnight UTC. */
  readonly timeOfDayMs: number;
}

function measuredPlace(packet: Packet): { latitude: number; longitude: number; time: Date } | undefined {
  const isMeasured = (mode: string | undefined): boolean => !mode || MEASURED_MODE.test(mode);
  if (packet.sentenceId === 'GGA' && ['fix', 'delta', 'pps', 'rtk', 'frtk'].includes(packet.fixType)) return packet;
  if (packet.sentenceId === 'GNS' && MEASURED_MODE.test(packet.modeIndicator)) return packet;
  if (packet.sentenceId === 'GLL' && packet.status === 'valid' && isMeasured(packet.faaMode)) return packet;
  if (packet.sentenceId === 'RMC' && packet.status === 'valid' && isMeasured(packet.faaMode))
    return { ...packet, time: packet.datetime };
  return undefined;
}

export class NmeaReader {
  /** Those with a right checksum, of a kind that the library knows. */
  sentences = 0;
  #rest = '';
  #speed: { mPerS: number; fixesLeft: number } | undefined;

  /** The fixes that this piece of the stream completes. Binary messages between sentences are passed over. */
  push(chunk: Buffer): Fix[] {
    const text = this.#rest + chunk.toString('latin1');
    const matches = [...text.matchAll(SENTENCE)];
    const last = matches.at(-1);
    this.#rest = text.slice(last ? last.index + last[0].length : 0).slice(-MAX_SENTENCE_LENGTH - 3);
    return matches.flatMap(([sentence]) => this.#read(sentence) ?? []);
  }

  #read(sentence: string): Fix | undefined {
    let packet: Packet;
    try {
      packet = parseNmeaSentence(sentence);
    } catch {
      return undefined;
    }
    this.sentences++;
    // The library reads an empty field as zero, which would be a standstill or a place on the equator.
    const fields = sentence.split(/[,*]/);
    if (packet.sentenceId === 'RMC' || packet.sentenceId === 'VTG') {
      const isGiven = fields[packet.sentenceId === 'RMC' ? 7 : 5] && packet.faaMode !== 'N';
      const mPerS = packet.speedKnots * KNOT_M_PER_S;
      this.#speed = isGiven && mPerS >= 0 && mPerS < 100 ? { mPerS, fixesLeft: SPEED_HOLDS_FOR_FIXES } : undefined;
    }
    const place = measuredPlace(packet);
    if (!place || !/,[\d.]+,[NS],[\d.]+,[EW],/.test(sentence)) return undefined;
    if (!(Math.abs(place.latitude) <= 90 && Math.abs(place.longitude) <= 180)) return undefined;
    return {
      latitudeDeg: place.latitude,
      longitudeDeg: place.longitude,
      speedMPerS: this.#speed && this.#speed.fixesLeft-- > 0 ? this.#speed.mPerS : undefined,
      timeOfDayMs: place.time.getTime() % DAY_MS || 0,
    };
  }
}
