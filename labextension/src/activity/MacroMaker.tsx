import React, { useState } from 'react';

import { Button, Form, Hint, Problem } from '../shared/controls';
import { useAction } from '../shared/hooks';
import { useServices } from '../shared/services';

interface Props {
  /** The entries that are ticked. Null until the user begins to choose. */
  chosen: ReadonlySet<number> | null;
  setChosen: (chosen: ReadonlySet<number> | null) => void;
}

export function MacroMaker({ chosen, setChosen }: Props) {
  const { client } = useServices();
  const action = useAction();
  const [name, setName] = useState('');
  const save = async () => {
    await client.call('save_macro', { name, entries: [...chosen!] });
    setChosen(null);
  };
  const begin = (next: Set<number> | null) => {
    setName('');
    setChosen(next);
  };
  return chosen ? (
    <div className="ml-card ml-attention">
      <Hint>Tick the entries that the macro should repeat on other files.</Hint>
      <Form className="ml-row" onSubmit={() => action.run(save)}>
        <input
          className="ml-grow"
          aria-label="Name of the macro"
          placeholder="Name"
          value={name}
          onChange={event => setName(event.target.value)}
        />
        <Button look="primary" disabled={!name || !chosen.size} type="submit">
          Save
        </Button>
        <Button onClick={() => begin(null)}>Cancel</Button>
      </Form>
      <Problem text={action.problem} />
    </div>
  ) : (
    <>
      <Button look="link" onClick={() => begin(new Set())}>
        Make a macro…
      </Button>
      {name && <Hint>{name} is now in the file browser's Mindlake menu.</Hint>}
    </>
  );
}
