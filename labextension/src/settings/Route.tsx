import React, { useState } from 'react';

import type { Feature } from '../api/generated';
import { Field, Problem } from '../shared/controls';
import { useAction } from '../shared/hooks';
import { useServices } from '../shared/services';
import { kindOf, useSettings } from './choices';

/** The model menu of one kind of job. */
export function Route({ feature }: { feature: Feature }) {
  const { client } = useServices();
  const { setup, settings, save, isLocked } = useSettings();
  const action = useAction();
  const [listed, setListed] = useState<string[]>();
  const chat = setup.chat?.model ?? '';
  const provider = chat.split(':')[0];
  const labels = new Map(feature.options.map(({ model, label }) => [model, label]));
  for (const name of listed ?? []) {
    const model = `${provider}:${name}`;
    labels.set(model, labels.get(model) ?? name);
  }
  const list = async () => setListed(await client.call('check_provider', { provider }));

  return (
    <>
      <Field label={`${feature.name} run on`}>
        <select
          value={feature.route?.model ?? ''}
          disabled={isLocked('routes')}
          onFocus={() => !listed && kindOf(chat) === 'api' && action.run(list)}
          onChange={({ target }) =>
            action.run(() => save({ routes: { ...settings.routes, [feature.id]: target.value } }))
          }
        >
          {!feature.route && <option value="">Choose where…</option>}
          {[...labels].map(([model, label]) => (
            <option key={model} value={model}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      {!feature.route && (
        <p className="ml-warning">
          {feature.name} have nowhere to run. Choose a local model, or a provider that you have
          used.
        </p>
      )}
      <Problem text={action.problem} />
    </>
  );
}
