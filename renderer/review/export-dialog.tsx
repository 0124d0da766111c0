import { useRef, useState, type ReactNode } from 'react';
import { causeOf } from '../../src/contract/errors.ts';
import type { Export, FleetFilter, VideoChoice } from '../../src/contract/review.ts';
import { REVIEW_TEXT } from '../../src/text/review.ts';
import { saveAddress } from '../shared/files.ts';
import { saveExport } from './api.ts';
import { Dialog } from './dialog.tsx';
import reportStyle from './report.css?inline';

const TEXT = REVIEW_TEXT.exports;
const ENDINGS = { table: 'csv', csv: 'csv', geojson: 'geojson', clip: 'mp4', bundle: 'zip' };

/** The browser writes the markup out, so names and notes are text in the file as they are on the screen. */
function reportFile({ outerHTML }: HTMLElement): Blob {
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`;
  const head = `<meta charset="utf-8">${policy}<title>${TEXT.reportTitle}</title><style>${reportStyle}</style>`;
  return new Blob([`<!doctype html><html lang="${document.documentElement.lang}">${head}${outerHTML}</html>`], {
    type: 'text/html',
  });
}

interface ExportProps {
  readonly fileStem: string;
  readonly orders: readonly Exclude<Export, { name: 'bundle' }>[];
  readonly bundled: string | FleetFilter;
  readonly report: ReactNode;
  readonly onClose: () => void;
}

export function ExportDialog({ fileStem, orders, bundled, report, onClose }: ExportProps): ReactNode {
  const [isReporting, setIsReporting] = useState(false);
  const [progress, setProgress] = useState<{ isBusy?: boolean; fault?: string }>({});
  const paper = useRef<HTMLElement>(null);
  const save = (order: Export): void => {
    setProgress({ isBusy: true });
    saveExport(order, `${fileStem}.${ENDINGS[order.name]}`).then(onClose, (error: unknown) =>
      setProgress({ fault: causeOf(error) }),
    );
  };
  const choice = ([title, detail]: readonly [string, string], onClick: () => void): ReactNode => (
    <button key={title} type="button" disabled={progress.isBusy} onClick={onClick}>
      {title}
      <small>{detail}</small>
    </button>
  );
  return (
    <Dialog title={TEXT.title} onClose={onClose}>
      {isReporting ? (
        <div className="paper">
          <article ref={paper} className="report">
            {report}
          </article>
        </div>
      ) : (
        <>
          <div className="onward">
            {choice(TEXT.report, () => setIsReporting(true))}
            {orders.map((order) => choice(TEXT[order.name], () => save(order)))}
          </div>
          <h3>{TEXT.bundleTitle}</h3>
          <div className="onward">
            {(Object.keys(TEXT.bundles) as VideoChoice[]).map((video) =>
              choice(TEXT.bundles[video], () => save({ name: 'bundle', runs: bundled, video })),
            )}
          </div>
          {progress.fault && <p className="fault-text">{progress.fault}</p>}
        </>
      )}
      <div className="onward">
        <button type="button" className="quiet" onClick={onClose}>
          {REVIEW_TEXT.close}
        </button>
        {isReporting && (
          <button
            type="button"
            className="primary"
            onClick={() => paper.current && saveAddress(`${fileStem}.html`, reportFile(paper.current))}
          >
            {TEXT.saveReport}
          </button>
        )}
      </div>
    </Dialog>
  );
}
