import React, { useState } from 'react';

import type { JournalEntry } from '../api/generated';
import { canBeUndone, EntryButtons } from '../changes/EntryButtons';
import { StatusBadge } from '../changes/Status';
import { Checkbox, Hint, Pending } from '../shared/controls';
import { sentence, when } from '../shared/format';
import { useCall } from '../shared/hooks';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { withMember } from '../shared/sets';
import { History } from './History';
import { MacroMaker } from './MacroMaker';

export function ActivityView() {
  const { note } = useObservable(useServices().workbench.screen);
  const { value: entries, problem } = useCall('log', { limit: 200 }, { topic: 'journal' });
  const [chosen, setChosen] = useState<ReadonlySet<number> | null>(null);
  const undoable = entries?.filter(canBeUndone) ?? [];
  const leadsTurn = (entry: JournalEntry) => {
    const turn = undoable.filter(other => other.turn === entry.turn);
    return turn.length > 1 && turn[0] === entry;
  };

  return (
    <div className="ml-scroll">
      {note && <History key={note} path={note} />}
      <h3>Journal</h3>
      <Pending value={entries} problem={problem} />
      {entries?.length === 0 && <Hint>Changes, and attempts that were refused, appear here.</Hint>}
      {undoable.length > 0 && <MacroMaker chosen={chosen} setChosen={setChosen} />}
      <ul className="ml-list">
        {entries?.map(entry => (
          <li key={entry.id}>
            <Entry entry={entry} />
            {chosen && canBeUndone(entry) && (
              <Checkbox
                label="Include in the macro"
                checked={chosen.has(entry.id)}
                onChange={on => setChosen(withMember(chosen, entry.id, on))}
              />
            )}
            <EntryButtons entry={entry} leadsTurn={leadsTurn(entry)} />
          </li>
        ))}
      </ul>
    </div>
  );
}

function Entry({ entry }: { entry: JournalEntry }) {
  const isPartial = ['partly applied', 'interrupted'].includes(entry.outcome);
  return (
    <>
      <div>
        {entry.summary} <StatusBadge outcome={entry.outcome} undone={entry.undone} />
      </div>
      <div className="ml-quiet">
        {sentence(entry.author)} · {when(entry.time)}
      </div>
      {entry.reason && <Hint>{entry.reason}</Hint>}
      {isPartial &&
        entry.steps.map(step => (
          <Hint key={step.id}>
            {step.path}: {step.done ? 'done' : 'not done'}
          </Hint>
        ))}
    </>
  );
}
