import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { CameraPreview, Status } from '../../src/contract/messages.ts';
import { ask, tell } from '../shared/connection.ts';
import { showToast } from '../shared/toast.tsx';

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

export function CameraStep({ status }: { status: Status }): ReactNode {
  const [cameras, setCameras] = useState<CameraPreview[]>();
  const looking = cameras === undefined;
  useEffect(() => {
    if (looking) void findCameras().then(setCameras);
  }, [looking]);
  return (
    <>
      <p>Tap the camera that looks out over the header.</p>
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
      {cameras?.length === 0 && <p className="fault-text">No camera found. Check its plug.</p>}
      <button type="button" disabled={looking} onClick={() => setCameras(undefined)}>
        {looking ? 'Looking for cameras…' : 'Look again'}
      </button>
      <button type="button" aria-pressed={status.source.kind === 'demo'} onClick={() => tell({ name: 'useDemo' })}>
        Demonstration
        <small>A simulated field, to practise in</small>
      </button>
    </>
  );
}
