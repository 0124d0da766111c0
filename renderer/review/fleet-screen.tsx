import { useRef, useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { FLEET_KEYS, type FleetFilter } from '../../src/contract/review.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { addSample, importBundle, toastFault, useAnswer } from './api.ts';
import { ExportDialog } from './export-dialog.tsx';
import { FleetTable, Footnotes, anyUnzeroed } from './fleet-table.tsx';
import { fileStem } from './format.ts';
import { FleetReport } from './reports.tsx';

const TEXT = REVIEW_TEXT.fleet;
const PAGE_ROWS = 50;
const SAMPLE_RUNS = 3;

interface FleetProps {
  readonly status: Status;
  readonly filter: FleetFilter;
  readonly onFilter: (filter: FleetFilter) => void;
  readonly onOpen: (runId: string) => void;
  readonly onDone: () => void;
}

export function FleetScreen({ status, filter, onFilter, onOpen, onDone }: FleetProps): ReactNode {
  const { units } = status.settings.preferences;
  const [maxRows, setMaxRows] = useState(PAGE_ROWS);
  const { answer: fleet, fault, askAgain } = useAnswer({ name: 'fleet', filter, maxRows });
  const [isImporting, setIsImporting] = useState(false);
  const [sampleNumber, setSampleNumber] = useState<number>();
  const [imports, setImports] = useState<{ text: string; isFault: boolean }[]>([]);
  const [isExporting, setIsExporting] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  async function importAll(input: HTMLInputElement): Promise<void> {
    setImports([]);
    setIsImporting(true);
    for (const file of input.files ?? []) {
      const outcome = await importBundle(file);
      setImports((before) => [...before, outcome]);
      askAgain();
    }
    input.value = '';
    setIsImporting(false);
  }
  async function simulate(): Promise<void> {
    onFilter({ simulated: true });
    for (let index = 0; index < SAMPLE_RUNS; index++) {
      setSampleNumber(index + 1);
      await addSample(index).then(askAgain, toastFault);
    }
    setSampleNumber(undefined);
  }
  const { real = 0, simulated = 0 } = fleet?.runCounts ?? {};
  const ifEmpty =
    (filter.simulated ? simulated : real) > 0 ? TEXT.noMatch : filter.simulated ? TEXT.emptySimulated : TEXT.empty;

  return (
    <main className="review fleet">
      <header>
        <button type="button" aria-pressed={!filter.simulated} onClick={() => onFilter({ simulated: false })}>
          {TEXT.real(real)}
        </button>
        <button type="button" aria-pressed={filter.simulated} onClick={() => onFilter({ simulated: true })}>
          {TEXT.simulated(simulated)}
        </button>
        <h1>{REVIEW_TEXT.title}</h1>
        <button type="button" disabled={isImporting} onClick={() => picker.current?.click()}>
          {isImporting ? TEXT.importing : TEXT.import}
        </button>
        <input
          ref={picker}
          type="file"
          accept=".zip"
          multiple
          hidden
          onChange={(event) => void importAll(event.target)}
        />
        <button type="button" disabled={!fleet?.rowCount} onClick={() => setIsExporting(true)}>
          {REVIEW_TEXT.exports.title}
        </button>
        <button type="button" className="quiet" onClick={onDone}>
          {REVIEW_TEXT.toDrive}
        </button>
      </header>
      <div className="filters">
        {FLEET_KEYS.map((key) => (
          <select
            key={key}
            aria-label={TEXT.keys[key]}
            value={filter[key] === undefined ? '' : `=${filter[key]}`}
            onChange={({ target: { value } }) => onFilter({ ...filter, [key]: value ? value.slice(1) : undefined })}
          >
            <option value="">{TEXT.all[key]}</option>
            {fleet?.choices[key].map((name) => (
              <option key={name} value={`=${name}`}>
                {name || TEXT.unnamed[key]}
              </option>
            ))}
          </select>
        ))}
      </div>
      <output className="news">
        {imports.map(({ text, isFault }, index) => (
          <p key={index} className={isFault ? 'fault-text' : ''}>
            {text}
          </p>
        ))}
        {status.recording.dropsVideo && <p>{REVIEW_TEXT.recording.quotaReached}</p>}
      </output>
      <div className="rows">
        {!fleet && <p className={fault ? 'fault-text' : ''}>{fault ?? REVIEW_TEXT.loading}</p>}
        {fleet?.rowCount === 0 && <p>{ifEmpty}</p>}
        {fleet && fleet.rowCount > 0 && (
          <FleetTable fleet={fleet} simulated={filter.simulated} units={units} onOpen={onOpen} />
        )}
        {fleet && fleet.rowCount > fleet.rows.length && (
          <button type="button" className="quiet" onClick={() => setMaxRows(2 * maxRows)}>
            {TEXT.more(fleet.rowCount - fleet.rows.length)}
          </button>
        )}
        {fleet && (filter.simulated || real === 0) && (
          <button type="button" className="quiet" disabled={sampleNumber !== undefined} onClick={() => void simulate()}>
            {sampleNumber ? TEXT.addingSample(sampleNumber, SAMPLE_RUNS) : TEXT.addSamples}
          </button>
        )}
      </div>
      <Footnotes isUnzeroed={fleet !== undefined && anyUnzeroed(fleet)} />
      {isExporting && (
        <ExportDialog
          fileStem={fileStem(
            filter.day ?? fleet?.choices.day[0],
            filter.machine ?? fleet?.choices.machine.slice(0, 2).join(),
            filter.operator,
            filter.field,
          )}
          orders={[{ name: 'table', filter }]}
          bundled={filter}
          report={<FleetReport filter={filter} units={units} />}
          onClose={() => setIsExporting(false)}
        />
      )}
    </main>
  );
}
