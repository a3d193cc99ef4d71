import React, { useId, useState } from 'react';

import type { ProviderCard } from '../api/generated';
import { Button, Field, Hint, Pending, Problem } from '../shared/controls';
import { count } from '../shared/format';
import { useAction, useCall } from '../shared/hooks';
import { useServices } from '../shared/services';
import { useSettings } from './choices';
import { ConnectionCard } from './ConnectionCard';

const KEY_PLACES = {
  environment: 'The key comes from the environment.',
  keyring: 'The key is in the system keyring.',
  file: 'There is no keyring here, so the key is in a private file outside the vault.',
};

export function ProviderCards() {
  const { setup } = useSettings();
  const { value: cards, problem } = useCall('providers', {}, { topic: 'settings' });
  return (
    <>
      <Pending value={cards} problem={problem} />
      {cards
        ?.filter(card => !setup.local_only || card.id === 'compatible')
        .map(card => (
          <Provider key={card.id} card={card} />
        ))}
    </>
  );
}

function Provider({ card }: { card: ProviderCard }) {
  const { client } = useServices();
  const { settings, save, putInUse, isLocked } = useSettings();
  const action = useAction();
  const menu = useId();
  const [address, setAddress] = useState(settings.base_url);
  const [key, setKey] = useState('');
  const [name, setName] = useState(settings.models[card.id] ?? '');
  const [offered, setOffered] = useState<string[]>();
  const isEndpoint = card.id === 'compatible';
  const inUse = settings.model.startsWith(`${card.id}:`);
  const endpoint = isEndpoint ? { base_url: address } : {};
  const keySource = isEndpoint && address !== settings.base_url ? null : card.key_source;

  const check = async () => {
    const models = await client.call('check_provider', { provider: card.id, key, ...endpoint });
    setKey('');
    setOffered(models);
    setName(typed => typed || (models.length === 1 ? models[0] : ''));
    // A chat that uses this endpoint keeps its address until Use is pressed.
    if (isEndpoint && !inUse) {
      await save(endpoint);
    }
  };
  const choose = async () => {
    if (key) {
      await check();
    }
    const models = { ...settings.models, [card.id]: name.trim() };
    await putInUse(`${card.id}:${name.trim()}`, { ...endpoint, models });
  };

  return (
    <ConnectionCard name={card.name} status={statusOf(card, inUse)} inUse={inUse}>
      {isEndpoint && (
        <Field label="Address (Ollama, llama.cpp, vLLM or a gateway)">
          <input
            placeholder="http://localhost:11434/v1"
            disabled={isLocked('base_url')}
            value={address}
            onChange={event => setAddress(event.target.value)}
          />
        </Field>
      )}
      <Field label={isEndpoint ? 'API key, if it needs one' : 'API key'}>
        <input
          type="password"
          autoComplete="off"
          placeholder={keySource ? '••••••••' : ''}
          disabled={keySource === 'environment'}
          value={key}
          onChange={event => setKey(event.target.value)}
        />
      </Field>
      <Hint>
        {keySource && KEY_PLACES[keySource]}{' '}
        {card.key_page && (
          <a href={card.key_page} target="_blank" rel="noopener noreferrer">
            Get a key
          </a>
        )}
      </Hint>
      <Field label="Model">
        <input list={menu} value={name} onChange={event => setName(event.target.value)} />
      </Field>
      <datalist id={menu}>
        {offered?.map(model => (
          <option key={model}>{model}</option>
        ))}
      </datalist>
      <div role="status">
        {offered && !action.problem && (
          <Hint>Connected. It lists {count(offered.length, 'model')}.</Hint>
        )}
      </div>
      <Problem text={action.problem} />
      <div className="ml-row ml-wrap">
        <Button
          look="primary"
          disabled={action.busy || !name.trim()}
          onClick={() => action.run(choose)}
        >
          Use
        </Button>
        <Button disabled={action.busy} onClick={() => action.run(check)}>
          {key ? 'Save' : 'Test connection'}
        </Button>
        {keySource && keySource !== 'environment' && (
          <Button
            onClick={() => action.run(() => client.call('remove_key', { provider: card.id }))}
          >
            Remove
          </Button>
        )}
      </div>
    </ConnectionCard>
  );
}

function statusOf({ id, key_source }: ProviderCard, inUse: boolean): string | undefined {
  if (inUse) {
    return key_source || id === 'compatible' ? 'In use' : 'In use · add an API key';
  }
  return key_source ? 'Has a key' : undefined;
}
