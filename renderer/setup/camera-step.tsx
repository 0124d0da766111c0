import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { CameraPreview, Status } from '../../src/contract/messages.ts';
import { SETUP_TEXT } from '../../src/text/setup.ts';
import { ask, tell } from '../shared/connection.ts';
import { Choices } from '../shared/controls.tsx';
import { showToast } from '../shared/toast.tsx';

const TEXT = SETUP_TEXT.camera;

function Still({ jpeg }: { jpeg: Uint8Array }): ReactNode {
  const image = useRef<HTMLImageElement>(null);
  useEffect(() => {
    const url = URL.createObjectURL(new Blob([jpeg.slice()], { type: 'image/jpeg' }));
    if (image.current) image.current.src = url;
    return () => URL.revokeObjectURL(url);
  }, [jpeg]);
  return <img ref={image} alt="" />;
}

async function findCameras(): Promise<CameraPreview[]> {
  const { cameras = [], fault } = await ask({ name: 'previewCameras' });
  showToast(fault);
  return cameras;
}

function LowCameraChoice({ status, cameras }: { status: Status; cameras: readonly CameraPreview[] }): ReactNode {
  const { lowCamera } = status.settings;
  // One that is chosen stays on offer while it is unplugged.
  const others = new Map([...(lowCamera ? [lowCamera] : []), ...cameras].map(({ id, name }) => [id, name]));
  others.delete(status.source.key.replace('camera:', ''));
  if (others.size === 0 || status.source.kind !== 'camera') return undefined;
  const choose = (id: string): void =>
    tell({ name: 'useLowCamera', camera: id ? { id, name: others.get(id) ?? id } : undefined });
  return (
    <Choices label={TEXT.low} options={[['', TEXT.noLow], ...others]} value={lowCamera?.id ?? ''} onChoose={choose} />
  );
}

export function CameraStep({ status }: { status: Status }): ReactNode {
  const [cameras, setCameras] = useState<CameraPreview[]>();
  const looking = cameras === undefined;
  useEffect(() => {
    if (looking) void findCameras().then(setCameras);
  }, [looking]);
  return (
    <>
      <p>{TEXT.choose[status.target === 'edge' ? 'edge' : 'row']}</p>
      {cameras?.map(({ id, name, jpeg, fault }) => (
        <button
          key={id}
          type="button"
          className="camera"
          aria-pressed={status.source.key === `camera:${id}`}
          onClick={() => tell({ name: 'useCamera', camera: { id, name } })}
        >
          {jpeg && <Still jpeg={jpeg} />}
          <span>
            {name}
            <small>{fault}</small>
          </span>
        </button>
      ))}
      {status.target !== 'edge' && cameras && <LowCameraChoice status={status} cameras={cameras} />}
      {cameras?.length === 0 && <p className="fault-text">{TEXT.none}</p>}
      <button type="button" disabled={looking} onClick={() => setCameras(undefined)}>
        {looking ? TEXT.looking : TEXT.lookAgain}
      </button>
      <button type="button" aria-pressed={status.source.kind === 'demo'} onClick={() => tell({ name: 'useDemo' })}>
        {TEXT.demo}
        <small>{TEXT.demoDetail}</small>
      </button>
    </>
  );
}
