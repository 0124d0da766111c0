import type { ReactNode } from 'react';
import type { Status } from '../../src/contract/messages.ts';

export function RecordingStep(_props: { status: Status }): ReactNode {
  return null;
}
