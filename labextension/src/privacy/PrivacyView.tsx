import React from 'react';

import { Hint, Pending } from '../shared/controls';
import { count, when } from '../shared/format';
import { useCall } from '../shared/hooks';

export function PrivacyView() {
  const { value: sendings, problem } = useCall('sent', {});
  return (
    <div className="ml-scroll">
      <h3>What was sent where</h3>
      <Pending value={sendings} problem={problem} />
      {sendings?.length === 0 && <Hint>Nothing from this vault has been sent anywhere.</Hint>}
      <ul className="ml-list">
        {sendings?.map(({ time, recipient, purpose, notes }) => (
          <li key={time}>
            <details>
              <summary>
                <strong>{recipient}</strong> · {purpose} · {count(notes.length, 'note')}
                <div className="ml-quiet">{when(time)}</div>
              </summary>
              {notes.map(note => (
                <Hint key={note}>{note}</Hint>
              ))}
            </details>
          </li>
        ))}
      </ul>
    </div>
  );
}
