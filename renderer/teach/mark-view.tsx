import { useCallback, useState, type ReactNode } from 'react';
import type { Target } from '../../src/contract/card.ts';
import { isMarked, scaledMarks, type Marks } from '../../src/contract/marks.ts';
import { CLASS_NAMES, UNLABELLED } from '../../src/contract/picture.ts';
import { MODEL_IN_USE, type TeachFrame, type Teaching } from '../../src/contract/teaching.ts';
import { TEACH_TEXT as TEXT } from '../../src/text/teach.ts';
import { paintMarks } from '../../src/vision/paint-marks.ts';
import { quickMask, type MarkedCells } from '../../src/vision/quick-mask.ts';
import { Choices } from '../shared/controls.tsx';
import { CropMask } from '../shared/sighting-overlay.tsx';
import { FilmStrip } from './film-strip.tsx';
import { order, useResult, useTrialModel } from './hooks.ts';
import { ImportButton } from './import-button.tsx';
import { MarkSurface, type Tool } from './mark-surface.tsx';
import { StillPicture } from './still-picture.tsx';
import { TrainingPanel } from './training-panel.tsx';
import type { TrialModel } from './trial.ts';

/** The quick mask learns from this many other frames, the newest. */
const MAX_OTHER_FRAMES = 8;
const EDGE_TOOLS: [Tool, string][] = [
  ...CLASS_NAMES.map((name): [Tool, string] => [name, TEXT.classes[name]]),
  ['line', TEXT.lines.edge],
];

async function markedCells(model: TrialModel, frame: TeachFrame): Promise<MarkedCells[]> {
  const { quick } = await model.on(frame.id);
  if (!quick) return [];
  const { features, output } = quick;
  const classes = new Uint8Array(features.length).fill(UNLABELLED);
  paintMarks({ ...output.size, values: classes }, frame, frame);
  return [{ features, classes }];
}

function QuickMask({
  model,
  frame,
  frames,
}: {
  model: TrialModel;
  frame: TeachFrame;
  frames: readonly TeachFrame[];
}): ReactNode {
  // Every change brings all the frames anew; only these frames' marks matter here.
  const lesson = JSON.stringify([
    frame,
    ...frames.filter((other) => other.id !== frame.id && isMarked(other)).slice(-MAX_OTHER_FRAMES),
  ]);
  const work = useCallback(async () => {
    const marked = JSON.parse(lesson) as TeachFrame[];
    const [shown, ...others] = (await Promise.all(marked.map((each) => markedCells(model, each)))).flat();
    const { quick, sighting } = await model.on(marked[0].id);
    return quick ? quickMask(quick.output, shown, others) : sighting.mask;
  }, [model, lesson]);
  const mask = useResult(work, frame.id);
  return mask && <CropMask mask={mask} />;
}

export function MarkView({
  teaching,
  target,
  hasCamera,
}: {
  teaching: Teaching;
  target: Target;
  hasCamera: boolean;
}): ReactNode {
  const { frames, job } = teaching;
  const model = useTrialModel(MODEL_IN_USE);
  const [tool, setTool] = useState<Tool>(target === 'edge' ? 'uncut' : 'line');
  const [shownId, setShownId] = useState<string>();
  const [undoable, setUndoable] = useState<{ frameId: string; marks: Marks }[]>([]);
  const [removing, setRemoving] = useState<string>();
  const frame = frames.find(({ id }) => id === shownId) ?? frames.find((each) => !isMarked(each)) ?? frames.at(-1);
  const markedCount = frames.filter(isMarked).length;

  const mark = (marks: Marks): void => {
    if (!frame) return;
    setShownId(frame.id);
    setUndoable([...undoable, { frameId: frame.id, marks: scaledMarks(frame, 1, 1) }]);
    order({ name: 'mark', frameId: frame.id, marks });
  };
  const undo = (): void => {
    const last = undoable[undoable.length - 1];
    setUndoable(undoable.slice(0, -1));
    setShownId(last.frameId);
    order({ name: 'mark', ...last });
  };
  const remove = (frameId: string): void => {
    setUndoable(undoable.filter((step) => step.frameId !== frameId));
    order({ name: 'removeFrame', frameId });
  };
  const add = (from: 'camera' | 'runs' | 'still'): void => {
    setShownId(undefined);
    order({ name: 'addFrames', from });
  };

  return (
    <>
      <div className="stage">
        {frame ? (
          <StillPicture frame={frame}>
            <QuickMask model={model} frame={frame} frames={frames} />
            <MarkSurface key={frame.id + tool} frame={frame} tool={tool} target={target} onMarks={mark} />
          </StillPicture>
        ) : (
          <p>{teaching.fault ?? TEXT.noFrames}</p>
        )}
      </div>
      <FilmStrip frames={frames} shown={frame} onShow={setShownId} />
      {job ? (
        <TrainingPanel job={job} />
      ) : (
        <section className="tools" aria-label={TEXT.tools}>
          <fieldset className="choices">
            <legend>{TEXT.addFrames}</legend>
            <button type="button" onClick={() => add('camera')}>
              {TEXT.fromCamera}
            </button>
            <button type="button" onClick={() => add('runs')}>
              {TEXT.fromRuns}
            </button>
            <button type="button" disabled={!hasCamera} onClick={() => add('still')}>
              {TEXT.takeStill}
            </button>
            <ImportButton>{TEXT.importFiles}</ImportButton>
          </fieldset>
          {target === 'edge' ? (
            <Choices
              label={TEXT.howTo[tool === 'line' ? target : tool]}
              options={EDGE_TOOLS}
              value={tool}
              onChoose={setTool}
            />
          ) : (
            <p>{TEXT.howTo[target]}</p>
          )}
          <div className="choices">
            <button
              type="button"
              disabled={!frame}
              aria-pressed={frame?.line === null}
              onClick={() =>
                frame && mark({ ...scaledMarks(frame, 1, 1), line: frame.line === null ? undefined : null })
              }
            >
              {TEXT.noLineHere[target]}
            </button>
            <button type="button" disabled={undoable.length === 0} onClick={undo}>
              {TEXT.undo}
            </button>
            <button type="button" disabled={!frame || !isMarked(frame)} onClick={() => mark({})}>
              {TEXT.clearMarks}
            </button>
            <button
              type="button"
              disabled={!frame}
              onClick={() =>
                frame && (isMarked(frame) && removing !== frame.id ? setRemoving(frame.id) : remove(frame.id))
              }
            >
              {frame && removing === frame.id ? TEXT.confirm : TEXT.removeFrame}
            </button>
          </div>
          <button
            type="button"
            className="primary train"
            disabled={markedCount === 0}
            onClick={() => order({ name: 'train' })}
          >
            {TEXT.train}
            <small>{TEXT.marked(markedCount, frames.length)}</small>
          </button>
        </section>
      )}
    </>
  );
}
