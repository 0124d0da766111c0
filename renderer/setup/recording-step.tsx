import { useCallback, useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import type { Receiver, RecordingSettings } from '../../src/contract/settings.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { tell } from '../shared/connection.ts';
import { Choices } from '../shared/controls.tsx';
import { download } from '../shared/files.ts';
import { useResult } from '../teach/hooks.ts';

const TEXT = REVIEW_TEXT.recording;
const QUOTAS_GB = [5, 20, 100, 500];
const BAUD_RATES = [4800, 9600, 19_200, 38_400, 57_600, 115_200];
/** The port that is registered for NMEA 0183. */
const USUAL_UDP_PORT = 10_110;

function ReceiverForm({
  kind,
  saved,
  onSave,
}: {
  kind: Receiver['kind'];
  saved?: Receiver;
  onSave: (receiver: Receiver) => void;
}): ReactNode {
  const findPorts = useCallback(
    async () => (kind === 'serial' ? ((await (await download('/serial-ports')).json()) as string[]) : []),
    [kind],
  );
  const ports = useResult(findPorts, kind) ?? [];
  const [typed, setTyped] = useState(saved && String(saved.kind === 'udp' ? saved.port : saved.path));
  const [baudRate, setBaudRate] = useState(saved?.kind === 'serial' ? saved.baudRate : 9600);
  const place = typed ?? (kind === 'udp' ? String(USUAL_UDP_PORT) : (ports.at(0) ?? ''));
  return (
    <form
      className="receiver"
      onSubmit={(event) => {
        event.preventDefault();
        onSave(kind === 'udp' ? { kind, port: Number(place) } : { kind, path: place, baudRate });
      }}
    >
      <input
        aria-label={TEXT.places[kind]}
        placeholder={TEXT.places[kind]}
        list="ports"
        required
        value={place}
        onChange={(event) => setTyped(event.target.value)}
        {...(kind === 'udp' && { type: 'number', min: 1, max: 65_535 })}
      />
      <datalist id="ports">
        {ports.map((port) => (
          <option key={port}>{port}</option>
        ))}
      </datalist>
      {kind === 'serial' && (
        <select
          aria-label={TEXT.baudRate}
          value={baudRate}
          onChange={(event) => setBaudRate(Number(event.target.value))}
        >
          {BAUD_RATES.map((rate) => (
            <option key={rate} value={rate}>
              {rate} {TEXT.baudRate}
            </option>
          ))}
        </select>
      )}
      <button type="submit">{TEXT.listen}</button>
    </form>
  );
}

export function RecordingStep({ status }: { status: Status }): ReactNode {
  const { recording } = status.settings;
  const { usedGb, receiver: heard } = status.recording;
  const [kind, setKind] = useState<keyof typeof TEXT.kinds>(recording.receiver?.kind ?? 'none');
  const [tightQuotaGb, setTightQuotaGb] = useState<number>();
  const saved = recording.receiver?.kind === kind ? recording.receiver : undefined;
  const change = (changes: Partial<RecordingSettings>): void => {
    setTightQuotaGb(undefined);
    tell({ name: 'setRecording', recording: { ...recording, ...changes } });
  };
  return (
    <>
      <Choices
        label={TEXT.quota}
        options={QUOTAS_GB.map((quotaGb) => [String(quotaGb), TEXT.gigabytes(quotaGb)] as const)}
        value={String(recording.quotaGb)}
        // One slip of a glove must not cost a week's video.
        onChoose={(quota) =>
          Number(quota) < usedGb ? setTightQuotaGb(Number(quota)) : change({ quotaGb: Number(quota) })
        }
      />
      {tightQuotaGb && (
        <button type="button" onClick={() => change({ quotaGb: tightQuotaGb })}>
          {TEXT.confirmQuota(Math.ceil(usedGb - tightQuotaGb))}
        </button>
      )}
      <small>
        {TEXT.used(usedGb, recording.quotaGb)} {TEXT.quotaRule}
      </small>
      <Choices
        label={TEXT.receiver}
        options={Object.entries(TEXT.kinds) as [typeof kind, string][]}
        value={kind}
        onChoose={(chosen) => {
          setKind(chosen);
          if (chosen === 'none') change({ receiver: undefined });
        }}
      />
      {kind !== 'none' && (
        <ReceiverForm key={kind} kind={kind} saved={saved} onSave={(receiver) => change({ receiver })} />
      )}
      {saved &&
        heard &&
        (heard.state === 'fault' ? <p className="fault-text">{heard.fault}</p> : <p>{TEXT.heard[heard.state]}</p>)}
    </>
  );
}
