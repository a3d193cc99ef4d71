import React from 'react';

import type { MemoryStatus } from '../api/generated';
import { useSettings } from '../settings/choices';
import { Switch, TextSetting } from '../settings/fields';
import { confirmed } from '../shared/confirmed';
import { Button, Hint, Problem } from '../shared/controls';
import { count, when } from '../shared/format';
import { useAction, useCall } from '../shared/hooks';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { WikiSettings } from './WikiSettings';

export function MemorySettings() {
  const { client, workbench } = useServices();
  const { settings } = useSettings();
  const action = useAction();
  const { value: status, problem } = useCall(
    'memory_status',
    {},
    { topic: 'memory', version: `${settings.captures} ${useObservable(workbench.saves)}` },
  );
  const openPreferences = async () =>
    workbench.open({ path: await client.call('preferences_file', {}) });

  return (
    <>
      <h3>Memory</h3>
      <div className="ml-row">
        <Button onClick={() => action.run(openPreferences)}>Open memory.txt</Button>
        <span className="ml-quiet">Every chat reads it.</span>
      </div>
      <Problem text={action.problem ?? problem} />
      <Switch
        name="captures"
        label="Capture what each save changes"
        hint="Kept on this computer, outside the vault. Untick it to pause."
      />
      {status && (settings.captures || status.holdings.bytes > 0) && <Captures status={status} />}
      {status && <WikiSettings status={status} />}
      {status?.problems.map(text => (
        <Problem key={text} text={text} />
      ))}
    </>
  );
}

function Captures({ status: { holdings, offers_git } }: { status: MemoryStatus }) {
  const { client } = useServices();
  const action = useAction();
  const erase = async () => {
    const body = 'That cannot be undone. The wiki keeps its pages.';
    if (await confirmed('Erase all captures of this vault?', body, { warn: 'Erase' })) {
      await client.call('erase_captures', {});
    }
  };

  return (
    <div className="ml-beneath">
      <Hint>
        {holdings.oldest === null
          ? 'Nothing is captured yet.'
          : `${count(holdings.count, 'capture')} since ${when(holdings.oldest)}, in ${(holdings.bytes / 1e6).toFixed(1)} MB.`}
      </Hint>
      <TextSetting name="capture_days" label="Days to keep them" />
      <div className="ml-row ml-wrap">
        {offers_git && (
          <Button
            disabled={action.busy}
            onClick={() => action.run(() => client.call('fill_from_git', {}))}
          >
            Fill from git history
          </Button>
        )}
        <Button disabled={action.busy} onClick={() => action.run(erase)}>
          Erase…
        </Button>
      </div>
      <Problem text={action.problem} />
    </div>
  );
}
