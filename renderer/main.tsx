import './shared/theme.css';
import { useEffect, useState, type ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { COMMON_TEXT } from '../src/text/common.ts';
import { DriveScreen } from './drive/drive-screen.tsx';
import { SafetyNotice } from './drive/safety-notice.tsx';
import { ReviewScreen } from './review/review-screen.tsx';
import { SetupScreen } from './setup/setup-screen.tsx';
import { connect, useStatus } from './shared/connection.ts';
import { MaskTarget } from './shared/sighting-overlay.tsx';
import { Toast } from './shared/toast.tsx';
import { TeachScreen } from './teach/teach-screen.tsx';

function Console(): ReactNode {
  const status = useStatus();
  const [screen, setScreen] = useState<'drive' | 'setup' | 'teach' | 'review'>('drive');
  const theme = status?.settings.preferences.theme;
  useEffect(() => {
    if (theme) document.documentElement.dataset.theme = theme;
  }, [theme]);

  if (!status) return <main className="waiting">{COMMON_TEXT.connecting}</main>;
  return (
    <MaskTarget value={status.target}>
      {screen === 'drive' && (
        <DriveScreen
          status={status}
          onSetup={() => setScreen('setup')}
          onTeach={() => setScreen('teach')}
          onReview={() => setScreen('review')}
        />
      )}
      {screen === 'setup' && <SetupScreen status={status} onDone={() => setScreen('drive')} />}
      {screen === 'teach' && <TeachScreen status={status} onDone={() => setScreen('drive')} />}
      {screen === 'review' && <ReviewScreen status={status} onDone={() => setScreen('drive')} />}
      {!status.settings.preferences.noticeRead && screen === 'drive' && <SafetyNotice />}
      <Toast />
    </MaskTarget>
  );
}

connect();
const container = document.querySelector('#console');
if (container) createRoot(container).render(<Console />);
