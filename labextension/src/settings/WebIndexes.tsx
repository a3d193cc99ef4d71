import React, { useState } from 'react';

import type { IndexCard } from '../api/generated';
import { Button, Checkbox, Problem } from '../shared/controls';
import { useAction, useCall } from '../shared/hooks';
import { useServices } from '../shared/services';
import { useSettings } from './choices';
import { TextSetting } from './fields';

export function WebIndexes() {
  const { value: cards = [] } = useCall('web_indexes', {}, { topic: 'settings' });
  return cards.map(card => <WebIndex key={card.id} card={card} />);
}

function WebIndex({ card }: { card: IndexCard }) {
  const { client } = useServices();
  const { settings, save, isLocked } = useSettings();
  const action = useAction();
  const [key, setKey] = useState('');
  const isOn = settings.web_indexes.includes(card.id);
  const others = settings.web_indexes.filter(id => id !== card.id);
  const store = async () => {
    await client.call('set_index_key', { index: card.id, key });
    setKey('');
  };

  return (
    <>
      <Checkbox
        label={card.name}
        checked={isOn}
        disabled={isLocked('web_indexes')}
        onChange={on => action.run(() => save({ web_indexes: on ? [...others, card.id] : others }))}
      />
      {isOn && card.steps.length > 0 && (
        <details className="ml-card" open={!card.key_source && card.id !== 'openalex'}>
          <summary>
            {card.key_source
              ? `Key in the ${card.key_source}`
              : card.takes_key
                ? 'Add a key'
                : 'Address'}
          </summary>
          <ol className="ml-hint">
            {card.steps.map(step => (
              <li key={step}>{step}</li>
            ))}
          </ol>
          {card.takes_key ? (
            <div className="ml-row">
              <input
                className="ml-grow"
                type="password"
                autoComplete="off"
                aria-label={`${card.name} key`}
                value={key}
                onChange={event => setKey(event.target.value)}
              />
              <Button disabled={!key && !card.key_source} onClick={() => action.run(store)}>
                {key || !card.key_source ? 'Save' : 'Remove'}
              </Button>
            </div>
          ) : (
            <TextSetting name="searxng_url" label="Address" />
          )}
        </details>
      )}
      <Problem text={action.problem} />
    </>
  );
}
