import React, { useState } from 'react';

import { Button } from '../shared/controls';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { isOnOffer, launch } from './launch';

/** With a button, as the arrow keys change a closed menu's value at each step. */
export function ActionMenu({ label, paths }: { label: string; paths: string[] }) {
  const services = useServices();
  const setup = useObservable(services.setup);
  const [chosen, setChosen] = useState<string>();
  const offered = useObservable(services.actions.catalog).actions.filter(
    action => action.on === 'files' && isOnOffer(action, setup),
  );
  const action = offered.find(({ id }) => id === chosen) ?? offered[0];
  return action ? (
    <>
      <select
        aria-label={label}
        title={label}
        value={action.id}
        onChange={event => setChosen(event.target.value)}
      >
        {offered.map(({ id, label: name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
      <Button disabled={paths.length === 0} onClick={() => launch(services, action, paths)}>
        Run
      </Button>
    </>
  ) : null;
}
