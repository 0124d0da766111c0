import { useEffect, useState, type ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';
import { clamp } from '../../src/contract/numbers.ts';
import type { RunSummary, RunView, Span } from '../../src/contract/review.ts';
import type { MomentOrigin } from '../../src/contract/teaching.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { Choices, nameOptions } from '../shared/controls.tsx';
import { download } from '../shared/files.ts';
import { showToast } from '../shared/toast.tsx';
import { modelTitle } from '../shared/words.ts';
import { askReview, toastFault } from './api.ts';
import { Playhead, TimeCharts } from './charts.tsx';
import { Dialog } from './dialog.tsx';
import { ExportDialog } from './export-dialog.tsx';
import { fileStem, runDetails, runNames } from './format.ts';
import { Player, type ReplayFrame } from './player.ts';
import { ReplayView, Transport } from './replay-view.tsx';
import { RunReport } from './reports.tsx';
import { RunPanel } from './run-panel.tsx';

const TEXT = REVIEW_TEXT.run;
const ZOOM_STEP = 4;
const MIN_SPAN_MS = 5000;
/** No model's file has this name. */
const AS_RECORDED = '/';

function spanAround(timeMs: number, wantedMs: number, durationMs: number): Span {
  const lengthMs = Math.min(durationMs, Math.max(MIN_SPAN_MS, wantedMs));
  const fromMs = clamp(timeMs - lengthMs / 2, 0, durationMs - lengthMs);
  return { fromMs, toMs: fromMs + lengthMs };
}

async function sendToTeach(
  { field, simulated, target, startedAt }: RunSummary,
  { picture, capturedAtMs }: ReplayFrame,
): Promise<void> {
  const canvas = new OffscreenCanvas(picture.width, picture.height);
  canvas.getContext('2d')?.drawImage(picture, 0, 0);
  const body = await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.95 });
  const origin: MomentOrigin = { field, simulated, target, timeMs: Date.parse(startedAt) + capturedAtMs };
  await download('/review/teach', JSON.stringify(origin), { method: 'POST', body });
  showToast(TEXT.sent(field));
}

interface RunProps {
  readonly view: RunView;
  readonly status: Status;
  readonly onChange: () => void;
  readonly onBack: () => void;
}

export function RunScreen({ view, status, onChange, onBack }: RunProps): ReactNode {
  const { run } = view;
  const { units } = status.settings.preferences;
  const [player] = useState(() => new Player(run));
  const { id: runId, durationMs } = player.run;
  const [span, setSpan] = useState<Span>({ fromMs: 0, toMs: durationMs });
  const [dialog, setDialog] = useState<'export' | 'remove' | 'model'>();
  const [trialModel, setTrialModel] = useState<string>();
  const spanMs = span.toMs - span.fromMs;
  useEffect(() => player.open(), [player]);
  useEffect(
    () =>
      player.timeMs.subscribe(() => {
        const timeMs = player.timeMs.get();
        if (timeMs < span.fromMs || timeMs > span.toMs)
          setSpan(spanAround(timeMs, span.toMs - span.fromMs, durationMs));
      }),
    [player, span, durationMs],
  );
  const zoom = (factor: number): void => setSpan(spanAround(player.timeMs.get(), spanMs * factor, durationMs));
  const close = (): void => setDialog(undefined);
  const open = (chosen: typeof dialog): void => {
    player.play(0);
    setDialog(chosen);
  };
  const withPicture = (work: (frame: ReplayFrame) => void): void => {
    const frame = player.shown.get()?.frame;
    if (frame?.hasPicture) work(frame);
    else showToast(TEXT.noVideo);
  };

  return (
    <main className="review run">
      <header>
        <button type="button" onClick={onBack}>
          {REVIEW_TEXT.toFleet}
        </button>
        <h1>
          {runNames(run)}
          <small>{runDetails(run)}</small>
        </h1>
        <button type="button" onClick={() => open('export')}>
          {REVIEW_TEXT.exports.title}
        </button>
        <button type="button" disabled={run.status === 'live'} onClick={() => open('remove')}>
          {TEXT.remove}
        </button>
      </header>
      <ReplayView player={player} view={view} status={status} trialModel={trialModel} />
      <Transport player={player} durationMs={durationMs}>
        <button type="button" aria-label={TEXT.zoomOut} disabled={spanMs >= durationMs} onClick={() => zoom(ZOOM_STEP)}>
          −
        </button>
        <button
          type="button"
          aria-label={TEXT.zoomIn}
          disabled={spanMs <= MIN_SPAN_MS}
          onClick={() => zoom(1 / ZOOM_STEP)}
        >
          +
        </button>
      </Transport>
      <div className="charts">
        <TimeCharts runId={runId} {...span} units={units} />
        <Playhead player={player} span={span} view={view} />
      </div>
      <RunPanel view={view} player={player} units={units} onChange={onChange} />
      <div className="onward">
        <button type="button" aria-pressed={trialModel !== undefined} onClick={() => withPicture(() => open('model'))}>
          {TEXT.tryModel}
        </button>
        <button type="button" onClick={() => withPicture((frame) => void sendToTeach(run, frame).catch(toastFault))}>
          {TEXT.teach}
        </button>
      </div>

      {dialog === 'export' && (
        <ExportDialog
          fileStem={fileStem(run.startedAt.slice(0, 10), run.machine, runId.slice(0, 8))}
          orders={[
            { name: 'csv', runId },
            { name: 'geojson', runId },
            { name: 'clip', runId, timeMs: player.timeMs.get() },
          ]}
          bundled={runId}
          report={<RunReport view={view} units={units} />}
          onClose={close}
        />
      )}
      {dialog === 'model' && (
        <Dialog title={TEXT.tryModel} onClose={close}>
          <Choices
            label={TEXT.trialDetail}
            options={[
              [AS_RECORDED, TEXT.asRecorded],
              ['', TEXT.shippedModel],
              ...nameOptions(status.models, modelTitle),
            ]}
            value={trialModel ?? AS_RECORDED}
            onChoose={(name) => {
              setTrialModel(name === AS_RECORDED ? undefined : name);
              close();
            }}
          />
        </Dialog>
      )}
      {dialog === 'remove' && (
        <Dialog title={TEXT.confirmRemoval} onClose={close}>
          <p>{TEXT.removalDetail}</p>
          <div className="onward">
            <button type="button" className="primary" onClick={close}>
              {TEXT.keep}
            </button>
            <button
              type="button"
              onClick={() => {
                close();
                askReview({ name: 'remove', runId }).then(onBack, toastFault);
              }}
            >
              {TEXT.removeForGood}
            </button>
          </div>
        </Dialog>
      )}
    </main>
  );
}
