import React from 'react';

import type { IndexStatus } from '../api/generated';
import { Button, Hint, Problem } from '../shared/controls';
import { count } from '../shared/format';
import { useAction } from '../shared/hooks';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';

const SKIPPED_SHOWN = 200;

export function IndexPanel() {
  const { client, link } = useServices();
  const status = useObservable(link.index);
  const action = useAction();
  const index = (options: { meaning?: boolean; rebuild?: boolean }) =>
    action.run(() => client.drain('index', options));
  if (!status) {
    return null;
  }
  const { notes, understood, skipped, problem } = status;
  return (
    <div className="ml-index">
      <Problem text={problem || action.problem} />
      <details>
        <summary>
          {count(notes, 'note')}, {understood.toLocaleString()} understood by meaning
          {skipped.length > 0 && `, ${skipped.length.toLocaleString()} skipped`}
        </summary>
        {skipped.slice(0, SKIPPED_SHOWN).map(({ path, reason }) => (
          <Hint key={path}>
            <strong>{path}</strong>: {reason}
          </Hint>
        ))}
        <div className="ml-row ml-wrap">
          <Button disabled={action.busy} onClick={() => index({ rebuild: true })}>
            Rebuild
          </Button>
          {understood === 0 && (
            <Button disabled={action.busy} onClick={() => index({ meaning: true })}>
              Search by meaning (23 MB)
            </Button>
          )}
        </div>
      </details>
    </div>
  );
}

export function IndexProgress() {
  const status = useObservable(useServices().link.index);
  if (!status || status.activity === 'idle') {
    return null;
  }
  return (
    <label className="ml-progress">
      {describe(status)}
      <progress value={status.done || undefined} max={status.total || 1} />
    </label>
  );
}

function describe({ activity, done, total }: IndexStatus): string {
  const share = `${done.toLocaleString()} of ${count(total, 'note')}`;
  switch (activity) {
    case 'reading':
      return `Reading ${share}`;
    case 'embedding':
      return `Understanding ${share}. Keyword search is ready.`;
    case 'recognising':
      return `Reading the pictures in ${done.toLocaleString()} of ${count(total, 'file')}`;
    default:
      return 'Opening the index';
  }
}
