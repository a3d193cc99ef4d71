import React, { useState } from 'react';

import type { Setup } from '../api/generated';
import { Button, Checkbox, Hint, Problem } from '../shared/controls';
import { ChoicesContext } from './choices';
import { type Connection, connectionsFor } from './connections';

const ORDER = ['local', 'agent', 'api'];

export function Welcome({ setup }: { setup: Setup }) {
  const [chosen, setChosen] = useState<Connection>();
  const [meaning, setMeaning] = useState(true);
  const offersMeaning = !setup.settings.meaning && !setup.locked.includes('meaning');
  const connections = connectionsFor(setup).toSorted(
    (a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind),
  );

  return (
    <ChoicesContext.Provider value={{ setup, alongWithUse: offersMeaning ? { meaning } : {} }}>
      <div className="ml-scroll">
        <h3>{chosen?.title ?? 'Choose how Mindlake answers'}</h3>
        <Problem text={setup.problem} />
        {chosen ? (
          <Button look="link" onClick={() => setChosen(undefined)}>
            Choose another way
          </Button>
        ) : (
          <>
            <Hint>AI is off until you do, and nothing is sent anywhere. Search works already.</Hint>
            {connections.map(connection => (
              <button
                key={connection.kind}
                type="button"
                className="ml-card ml-choice"
                onClick={() => setChosen(connection)}
              >
                <strong>{connection.title}</strong>
                <span className="ml-quiet">{connection.pitch}</span>
              </button>
            ))}
          </>
        )}
        {offersMeaning && (
          <Checkbox
            label="Also search by meaning"
            hint="Downloads a 23 MB model that runs on this computer."
            checked={meaning}
            onChange={setMeaning}
          />
        )}
        {chosen && <chosen.Cards />}
      </div>
    </ChoicesContext.Provider>
  );
}
