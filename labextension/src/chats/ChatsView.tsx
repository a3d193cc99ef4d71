import React, { Fragment, useState } from 'react';

import type { ChatSummary } from '../api/generated';
import { confirmed } from '../shared/confirmed';
import { Button, Hint, Pending } from '../shared/controls';
import { count } from '../shared/format';
import { useAction, useCall } from '../shared/hooks';
import { useServices } from '../shared/services';
import { withMember } from '../shared/sets';
import { ChatRow, PREFIXES } from './ChatRow';
import { DeletedChats } from './DeletedChats';

const ROWS_AT_A_TIME = 60;
const DELETED = 'deleted';

export function ChatsView() {
  const { client, chat, view } = useServices();
  const action = useAction();
  const [containing, setContaining] = useState('');
  const [kind, setKind] = useState('');
  const [rows, setRows] = useState(ROWS_AT_A_TIME);
  const [ticked, setTicked] = useState<ReadonlySet<string>>();
  const [deleted, setDeleted] = useState<{ batch: string; number: number }>();
  const { value, problem } = useCall(
    'chats',
    { containing },
    { topic: 'chats', delayMs: containing ? 150 : 0 },
  );
  const chats = (value ?? []).filter(each => !kind || each.kind === kind);

  const remove = async (ids: string[]) => {
    const question = `Delete ${count(ids.length, 'chat')}?`;
    if (ids.length === 1 || (await confirmed(question, 'You can undo it.', { warn: 'Delete' }))) {
      setDeleted({ batch: await client.call('delete_chats', { ids }), number: ids.length });
      setTicked(undefined);
      if (ids.includes(chat.state.get().id)) {
        chat.startNew();
      }
    }
  };
  const recover = async (batch: string) => {
    await client.call('recover_chats', { batch });
    setDeleted(undefined);
  };
  const open = async (id: string) => (await chat.open(id)) && view.set('Chat');

  return (
    <>
      <div className="ml-row ml-search-box">
        <input
          className="ml-grow"
          type="search"
          aria-label="Search chats"
          placeholder="Search chats"
          data-autofocus
          value={containing}
          onChange={event => setContaining(event.target.value)}
        />
        <select
          aria-label="Filter chats"
          value={kind}
          onChange={event => setKind(event.target.value)}
        >
          <option value="">All</option>
          {Object.entries({ vault: 'Vault', ...PREFIXES }).map(([id, name]) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
          <option value={DELETED}>Deleted</option>
        </select>
      </div>
      {kind === DELETED ? (
        <DeletedChats containing={containing} />
      ) : (
        <div className="ml-scroll">
          <Pending value={value} problem={problem ?? action.problem} />
          {value && chats.length === 0 && (
            <Hint>{containing || kind ? 'No chat matches.' : 'Your chats are saved here.'}</Hint>
          )}
          {chats.slice(0, rows).map((summary, index) => (
            <Fragment key={`${summary.id} ${summary.updated}`}>
              {(index === 0 || groupOf(summary) !== groupOf(chats[index - 1])) && (
                <h3>{groupOf(summary)}</h3>
              )}
              <ChatRow
                summary={summary}
                ticked={ticked?.has(summary.id)}
                onTick={on => setTicked(withMember(ticked!, summary.id, on))}
                onOpen={() => action.run(() => open(summary.id))}
                onDelete={() => action.run(() => remove([summary.id]))}
              />
            </Fragment>
          ))}
          {chats.length > rows && <Button onClick={() => setRows(rows * 4)}>Show more</Button>}
        </div>
      )}
      <div className="ml-index ml-row ml-wrap">
        {!deleted && kind !== DELETED && (
          <Button look="link" onClick={() => setKind(DELETED)}>
            Deleted chats
          </Button>
        )}
        {deleted && kind !== DELETED && (
          <span role="status">
            Deleted {count(deleted.number, 'chat')}.{' '}
            <Button look="link" onClick={() => action.run(() => recover(deleted.batch))}>
              Undo
            </Button>
          </span>
        )}
        <Button
          look="link"
          disabled={chats.length === 0}
          onClick={() => setTicked(ticked ? undefined : new Set())}
        >
          {ticked ? 'Cancel' : 'Select'}
        </Button>
        {ticked && (
          <Button
            look="link"
            onClick={() =>
              action.run(() => remove(ticked.size > 0 ? [...ticked] : chats.map(each => each.id)))
            }
          >
            {ticked.size > 0 ? `Delete ${ticked.size}` : 'Delete all'}
          </Button>
        )}
      </div>
    </>
  );
}

function groupOf({ updated }: ChatSummary): string {
  const midnight = (time: number) => new Date(time).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(Date.now()) - midnight(updated * 1000)) / 86_400_000);
  return days < 1 ? 'Today' : days < 2 ? 'Yesterday' : days < 7 ? 'This Week' : 'Earlier';
}
