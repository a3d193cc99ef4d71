import React, { useRef, useState } from 'react';

import type { Card, CardLine } from '../api/generated';
import { Button, Checkbox, Hint, Problem } from '../shared/controls';
import { focusInput } from '../shared/focus';
import { useAction, useCall } from '../shared/hooks';
import { useServices } from '../shared/services';
import { withMember } from '../shared/sets';
import { Diff } from './Diff';
import { EntryButtons } from './EntryButtons';
import { isApplied, StatusBadge } from './Status';

const VERBS: Record<CardLine['action'], string> = {
  create: 'Create',
  edit: 'Edit',
  move: 'Move',
  copy: 'Copy',
  trash: 'Trash',
  recover: 'Bring back',
  folder: 'Make folder',
  unfolder: 'Remove empty folder',
  run: 'Run in',
};

interface Props {
  card: Card;
  expired?: boolean;
  /** Show how it ended, and Undo, without a click. */
  open?: boolean;
}

export function ChangeCard({ card, expired, open }: Props) {
  if (card.outcome !== 'waiting') {
    return <Ended card={card} open={open} />;
  }
  return expired ? <Ended card={{ ...card, outcome: 'expired' }} /> : <Waiting card={card} />;
}

function Waiting({ card: announced }: { card: Card }) {
  const { client } = useServices();
  const action = useAction();
  // The server replans on each tick and keeps the result, for other tabs and after a reload.
  const { value: waiting } = useCall('waiting', {}, { topic: 'approvals' });
  const current = waiting?.find(({ id }) => id === announced.id);
  const card = current ?? announced;
  const [requested, setRequested] = useState<string[]>();
  const planned = card.lines.filter(line => !line.ticked).map(line => line.path);
  const unticked = requested ?? planned;
  const isReplanning = unticked.toSorted().join('\n') !== planned.toSorted().join('\n');
  if (requested && !isReplanning) {
    setRequested(undefined);
  }
  const replanning = useRef<Promise<unknown>>(Promise.resolve());
  const anyway = card.lines.some(line => line.warnings.length > 0);

  const setTicked = (path: string, ticked: boolean) => {
    const paths = [...withMember(new Set(unticked), path, !ticked)];
    const select = () =>
      client.call('select_lines', { card: card.id, unticked: paths }).catch(error => {
        setRequested(undefined);
        throw error;
      });
    setRequested(paths);
    replanning.current = replanning.current.then(() => action.run(select));
  };
  const decide = (event: React.MouseEvent, approved: boolean) => {
    focusInput(event.currentTarget); // its buttons are about to go
    const ticked = card.lines.map(line => line.path).filter(path => !planned.includes(path));
    const decision = { approved, ticked, anyway };
    return action.run(() => client.call('decide', { card: card.id, decision }));
  };

  if (waiting && !current) {
    return (
      <section className="ml-card" role="status">
        {card.summary}{' '}
        <span className="ml-badge">
          {card.lines[0]?.action === 'run' ? 'Running…' : 'Working…'}
        </span>
      </section>
    );
  }
  return (
    <section className="ml-card ml-attention" aria-label={`Waiting for approval: ${card.summary}`}>
      <strong>{card.summary}</strong>
      {card.lines.map(line => (
        <div key={`${line.action} ${line.path}`}>
          {line.ticked && planned.includes(line.path) ? (
            <Hint>{line.path} stays, and is updated to follow what moves:</Hint>
          ) : (
            (card.lines.length > 1 || !line.ticked) && (
              <Checkbox
                label={describe(line)}
                checked={!unticked.includes(line.path)}
                onChange={ticked => setTicked(line.path, ticked)}
              />
            )
          )}
          <Details line={line} />
        </div>
      ))}
      <Problem text={action.problem} />
      <div className="ml-row ml-decision">
        <Button
          look={anyway ? 'warn' : 'primary'}
          shiftsRows
          disabled={action.busy || isReplanning}
          onClick={event => decide(event, true)}
        >
          {anyway ? 'Apply anyway' : 'Approve'}
        </Button>
        <Button shiftsRows disabled={action.busy} onClick={event => decide(event, false)}>
          Decline
        </Button>
      </div>
    </section>
  );
}

function Ended({ card, open }: Props) {
  const { workbench } = useServices();
  // A save, a reload or an undo changes the status after the card has ended.
  const parameters = card.entry === null ? null : { entry: card.entry };
  const { value: entry } = useCall('get_entry', parameters, { topic: 'journal' });
  const { outcome, reason } = entry ?? card;
  const isDiscarded = outcome === 'discarded';
  const done = card.lines.filter(line => line.done && !isDiscarded);
  const total = (side: 'added' | 'removed') => done.reduce((sum, line) => sum + line[side], 0);
  // A change that was applied has a reason only if something was lost or broken on the way.
  const isAlert = isApplied(outcome) && reason !== '';
  const lines = card.lines.map(line =>
    isAlert ? { ...line, warnings: line.warnings.filter(each => !reason.includes(each)) } : line,
  );
  return (
    <details className="ml-card" open={isAlert || open || card.outcome === 'applied_unsaved'}>
      <summary>
        {card.summary}{' '}
        {(outcome !== 'applied' || entry?.undone) && (
          <StatusBadge outcome={outcome} undone={entry?.undone} />
        )}{' '}
        {total('added') + total('removed') > 0 && (
          <span className="ml-counts">
            <ins>+{total('added')}</ins> <del>−{total('removed')}</del>
          </span>
        )}
      </summary>
      {isAlert ? <Problem text={reason} /> : reason && <Hint>{reason}</Hint>}
      {entry && <EntryButtons entry={entry} />}
      {lines.map(line => (
        <div key={`${line.action} ${line.path}`}>
          {line.done && ['create', 'edit'].includes(line.action) ? (
            <Button look="link" onClick={() => workbench.open({ path: line.path })}>
              Open {line.path}
            </Button>
          ) : (
            <Hint>{describe(line) + (line.done ? '' : ' (not done)')}</Hint>
          )}
          <Details line={line} />
        </div>
      ))}
    </details>
  );
}

function Details({ line }: { line: CardLine }) {
  return (
    <>
      {line.warnings.map(warning => (
        <p key={warning} className="ml-warning">
          {warning}
        </p>
      ))}
      {line.action === 'run' ? (
        <pre className="ml-diff">{line.diff}</pre>
      ) : (
        line.diff && <Diff diff={line.diff} />
      )}
    </>
  );
}

function describe({ action, path, destination }: CardLine): string {
  return `${VERBS[action]} ${path}${destination ? ` → ${destination}` : ''}`;
}
