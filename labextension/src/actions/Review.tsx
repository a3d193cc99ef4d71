import React, { useState } from 'react';

import type { Card } from '../api/generated';
import { ChangeCard } from '../changes/ChangeCard';
import { Button, Problem } from '../shared/controls';
import { count } from '../shared/format';
import { useAction, useCall } from '../shared/hooks';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { withMember } from '../shared/sets';
import { Row } from './Row';

/** What the background jobs have proposed, and what has stopped them. */
export function Review() {
  const { actions, client } = useServices();
  const action = useAction();
  const { value: jobs, problem } = useCall('jobs', {}, { topic: 'jobs' });
  const unticked = useObservable(actions.untickedSuggestions);
  const [cards, setCards] = useState<Card[]>([]);
  const waiting = jobs?.waiting ?? [];
  const ticked = waiting.map(each => each.id).filter(id => !unticked.has(id));
  const settle = (accepted: number[], dismissed: number[]) =>
    action.run(async () =>
      setCards(await client.call('review_suggestions', { accepted, dismissed })),
    );

  return (
    <>
      <Problem text={problem} />
      {[...new Set(Object.values(jobs?.problems ?? {}))].map(text => (
        <p key={text} className="ml-warning">
          A background job is waiting. {text}
        </p>
      ))}
      {waiting.length > 0 && (
        <section className="ml-card ml-attention" aria-label="Suggestions">
          <strong>Suggested by background jobs</strong>
          {waiting.map(({ id, job, proposal }) => (
            <Row
              key={id}
              proposal={{
                ...proposal,
                label: job === 'titles' ? `${proposal.path} → ${proposal.label}` : proposal.label,
              }}
              ticked={!unticked.has(id)}
              onTick={on => actions.untickedSuggestions.set(withMember(unticked, id, !on))}
            />
          ))}
          <Problem text={action.problem} />
          <div className="ml-row ml-decision">
            <Button
              look="primary"
              shiftsRows
              disabled={action.busy || !ticked.length}
              onClick={() => settle(ticked, [])}
            >
              Apply
            </Button>
            <Button
              shiftsRows
              disabled={action.busy || !ticked.length}
              onClick={() => settle([], ticked)}
            >
              Discard
            </Button>
          </div>
        </section>
      )}
      {cards.map(card => (
        <ChangeCard key={card.id} card={card} open={card.outcome !== 'applied'} />
      ))}
    </>
  );
}

export function ReviewNotice() {
  const { view } = useServices();
  const waiting = useCall('jobs', {}, { topic: 'jobs' }).value?.waiting.length;
  return waiting ? (
    <div className="ml-progress">
      <Button look="link" onClick={() => view.set('Actions')}>
        Review {count(waiting, 'suggestion')}
      </Button>
    </div>
  ) : null;
}
