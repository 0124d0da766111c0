import { memo, useEffect, useRef, type ReactNode } from 'react';
import { isMarked } from '../../src/contract/marks.ts';
import type { TeachFrame } from '../../src/contract/teaching.ts';
import { TEACH_TEXT as TEXT } from '../../src/text/teach.ts';
import { addressOf } from '../shared/files.ts';

export const FilmStrip = memo(function FilmStrip({
  frames,
  shown,
  onShow,
}: {
  frames: readonly TeachFrame[];
  shown?: TeachFrame;
  onShow: (id: string) => void;
}): ReactNode {
  const strip = useRef<HTMLDivElement>(null);
  const place = frames.findIndex(({ id }) => id === shown?.id);
  useEffect(() => {
    strip.current?.children[place]?.scrollIntoView({ inline: 'center', block: 'nearest' });
  }, [place]);
  return (
    <div className="film">
      <button
        type="button"
        aria-label={TEXT.film.previous}
        disabled={place <= 0}
        onClick={() => onShow(frames[place - 1].id)}
      >
        ◀
      </button>
      <div ref={strip}>
        {frames.map((frame, index) => (
          <button
            key={frame.id}
            type="button"
            aria-label={TEXT.film.frame(index + 1)}
            aria-current={index === place}
            onClick={() => onShow(frame.id)}
          >
            <img src={addressOf('/frame', frame.id)} alt="" loading="lazy" />
            {(isMarked(frame) || frame.origin === 'flagged') && <span>{isMarked(frame) ? '✓' : TEXT.film.flag}</span>}
          </button>
        ))}
      </div>
      <button
        type="button"
        aria-label={TEXT.film.next}
        disabled={place >= frames.length - 1}
        onClick={() => onShow(frames[place + 1].id)}
      >
        ▶
      </button>
    </div>
  );
});
