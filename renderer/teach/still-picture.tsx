import type { ReactNode } from 'react';
import type { TeachFrame } from '../../src/contract/teaching.ts';
import { addressOf } from '../shared/files.ts';
import { fittedStyle } from '../shared/live-picture.tsx';

export function StillPicture({ frame, children }: { frame: TeachFrame; children: ReactNode }): ReactNode {
  return (
    <div className="picture" style={fittedStyle(frame)}>
      <img key={frame.id} src={addressOf('/frame', frame.id)} alt="" draggable={false} />
      {children}
    </div>
  );
}
