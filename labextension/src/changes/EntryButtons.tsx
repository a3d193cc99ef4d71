import React from 'react';

import type { JournalEntry } from '../api/generated';
import { Button, Problem } from '../shared/controls';
import { useAction } from '../shared/hooks';
import { useServices } from '../shared/services';
import { requireApplied, SaveButton } from './Status';

/** Save and Undo, as far as they apply. With `leadsTurn`, also Undo for the entry's whole turn. */
export function EntryButtons({ entry, leadsTurn }: { entry: JournalEntry; leadsTurn?: boolean }) {
  const isUnsaved = !entry.undone && entry.steps.some(step => step.unsaved);
  return isUnsaved || canBeUndone(entry) ? (
    <div className="ml-row ml-wrap">
      {isUnsaved && <SaveButton entry={entry.id} />}
      {canBeUndone(entry) && <UndoButton entry={entry.id} />}
      {leadsTurn && <UndoButton entry={entry.id} wholeTurn />}
    </div>
  ) : null;
}

function UndoButton({ entry, wholeTurn = false }: { entry: number; wholeTurn?: boolean }) {
  const { client } = useServices();
  const action = useAction();
  const undo = async () => {
    const cards = await client.call('undo', { entry, whole_turn: wholeTurn, on_warning: 'ask' });
    cards.filter(card => card.outcome !== 'declined').forEach(requireApplied);
  };
  return (
    <>
      <Button shiftsRows disabled={action.busy} onClick={() => action.run(undo)}>
        {wholeTurn ? 'Undo the whole turn' : 'Undo'}
      </Button>
      <Problem text={action.problem} />
    </>
  );
}

export function canBeUndone({ undone, undoes, steps }: JournalEntry): boolean {
  return !undone && undoes === null && steps.some(step => step.done && step.action !== 'run');
}
