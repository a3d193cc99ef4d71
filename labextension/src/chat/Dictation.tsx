import { showErrorMessage } from '@jupyterlab/apputils';
import { LabIcon, stopIcon } from '@jupyterlab/ui-components';
import React, { useEffect, useState } from 'react';

import { messageOf } from '../api/client';
import { confirmed } from '../shared/confirmed';
import { IconButton } from '../shared/controls';
import { useServices } from '../shared/services';

const SAMPLES_PER_SECOND = 16_000;

const microphoneIcon = new LabIcon({
  name: 'jupyter-mindlake:microphone',
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
    <g class="jp-icon3" style="fill: none" stroke="#616161" stroke-width="2" stroke-linecap="round">
      <rect x="9" y="2" width="6" height="12" rx="3"/><path d="M5 11a7 7 0 0 0 14 0M12 18v4"/>
    </g></svg>`,
});

export function Dictation() {
  const { client, chat, setup } = useServices();
  const [recorder, setRecorder] = useState<MediaRecorder>();
  const [isWriting, setIsWriting] = useState(false);
  const report = (error: unknown) => showErrorMessage('Dictation failed', messageOf(error));

  useEffect(() => () => recorder?.stream.getTracks().forEach(track => track.stop()), [recorder]);

  const write = async (recording: Blob) => {
    setRecorder(undefined);
    setIsWriting(true);
    try {
      chat.addToDraft(await client.call('dictate', { audio: await asSamples(recording) }));
    } finally {
      setIsWriting(false);
    }
  };

  const start = async () => {
    if (!setup.get()?.settings.dictation) {
      const body = 'It runs on this computer, after a download of the Whisper model (290 MB).';
      if (!(await confirmed('Switch on dictation?', body, { ok: 'Switch on' }))) {
        return;
      }
      await client.call('configure', { changes: { dictation: true } });
    }
    const started = new MediaRecorder(await navigator.mediaDevices.getUserMedia({ audio: true }));
    started.ondataavailable = ({ data }) => write(data).catch(report);
    started.start();
    setRecorder(started);
  };

  useEffect(() => {
    if (chat.wantsToListen.get()) {
      chat.wantsToListen.set(false);
      if (setup.get()?.settings.dictation) {
        // oxlint-disable-next-line react/set-state-in-effect -- only once the microphone has opened
        start().catch(report);
      }
    }
  });

  if (isWriting) {
    return <span className="ml-waiting" role="status" aria-label="Writing down what you said" />;
  }
  if (recorder) {
    return <IconButton icon={stopIcon} label="Stop dictating" onClick={() => recorder.stop()} />;
  }
  // Browsers offer the microphone only on HTTPS and on localhost.
  return navigator.mediaDevices ? (
    <IconButton icon={microphoneIcon} label="Dictate" onClick={() => start().catch(report)} />
  ) : null;
}

/** Sixteen-bit samples in base64. The browser decodes its own format, so the server needs no codec. */
async function asSamples(recording: Blob): Promise<string> {
  const audio = await new OfflineAudioContext(1, 1, SAMPLES_PER_SECOND).decodeAudioData(
    await recording.arrayBuffer(),
  );
  const samples = Int16Array.from(
    audio.getChannelData(0),
    level => Math.max(-1, Math.min(level, 1)) * 32_767,
  );
  return btoa(
    Array.from(new Uint8Array(samples.buffer), byte => String.fromCharCode(byte)).join(''),
  );
}
