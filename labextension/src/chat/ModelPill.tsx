import React from 'react';

import type { Feature, Route } from '../api/generated';
import { Button, Hint } from '../shared/controls';
import { useServices } from '../shared/services';

export function ModelPill({ chat, features }: { chat: Route; features: Feature[] }) {
  const { view } = useServices();
  return (
    <details className="ml-pill">
      <summary>
        <span className="ml-ellipsis">{chat.label}</span>
        {chat.on_this_computer && <span className="ml-badge">On this computer</span>}
        {features.some(feature => !feature.route) && (
          <span className="ml-amber-dot" role="img" aria-label="Jobs have nowhere to run" />
        )}
      </summary>
      <Hint>Chat: {chat.label}</Hint>
      {features.map(({ id, name, route }) => (
        <Hint key={id}>
          {name}: {route?.label ?? 'nowhere to run'}
        </Hint>
      ))}
      <div className="ml-row">
        <Button look="link" onClick={() => view.set('Settings')}>
          Change
        </Button>
        <Button look="link" onClick={() => view.set('Privacy')}>
          What was sent where
        </Button>
      </div>
    </details>
  );
}
