import React from 'react';

import type { Card } from '../api/generated';
import { Button, Problem } from '../shared/controls';
import { sentence } from '../shared/format';
import { useAction } from '../shared/hooks';
import { useServices } from '../shared/services';

type Outcome = Card['outcome'];

export function isApplied(outcome: Outcome): boolean {
  return outcome === 'applied' || outcome === 'applied_unsaved';
}

export function requireApplied(card: Card): void {
  if (!isApplied(card.outcome)) {
    throw new Error(card.reason);
  }
}

export function StatusBadge({ outcome, undone }: { outcome: Outcome; undone?: boolean }) {
  const label = outcome === 'applied_unsaved' ? 'Applied, unsaved' : sentence(outcome);
  const className = outcome === 'applied' || undone ? 'ml-badge' : 'ml-badge ml-caution';
  return <span className={className}>{undone ? 'Undone' : label}</span>;
}

/** Saves the documents that hold the unsaved edits of a journal entry, in whichever tab. */
export function SaveButton({ entry }: { entry: number }) {
  const { client } = useServices();
  const action = useAction();
  return (
    <>
      <Button
        look="primary"
        shiftsRows
        title="Save the document, with your other unsaved changes in it"
        disabled={action.busy}
        onClick={() => action.run(() => client.call('save_entry', { entry }))}
      >
        Save
      </Button>
      <Problem text={action.problem} />
    </>
  );
}
