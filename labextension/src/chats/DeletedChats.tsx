import React from 'react';

import { Button, Hint, Pending } from '../shared/controls';
import { when } from '../shared/format';
import { useAction, useCall } from '../shared/hooks';
import { useServices } from '../shared/services';

export function DeletedChats({ containing }: { containing: string }) {
  const { client } = useServices();
  const action = useAction();
  const { value, problem } = useCall('list_deleted_chats', {}, { topic: 'chats' });
  const chats = value?.filter(({ summary }) =>
    summary.title.toLowerCase().includes(containing.toLowerCase()),
  );
  return (
    <div className="ml-scroll">
      <Pending value={value} problem={problem ?? action.problem} />
      {chats?.length === 0 && <Hint>No deleted chat{containing ? ' matches' : 's'}.</Hint>}
      <ul className="ml-list" aria-label="Deleted chats">
        {chats?.map(({ batch, file_name, summary }) => (
          <li key={`${batch} ${file_name}`} className="ml-row">
            <div className="ml-grow ml-ellipsis">
              {summary.title}
              <div className="ml-quiet">{when(summary.updated)}</div>
            </div>
            <Button
              shiftsRows
              aria-label={`Restore ${summary.title}`}
              onClick={() => action.run(() => client.call('recover_chats', { batch, file_name }))}
            >
              Restore
            </Button>
          </li>
        ))}
      </ul>
    </div>
  );
}
