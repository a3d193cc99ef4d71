import React, { useState } from 'react';

import type { AgentCard } from '../api/generated';
import { Button, Checkbox, Field, Hint, Pending, Problem } from '../shared/controls';
import { useAction, useCall } from '../shared/hooks';
import { useServices } from '../shared/services';
import { useSettings } from './choices';
import { ConnectionCard } from './ConnectionCard';

export function AgentCards() {
  const { settings } = useSettings();
  const [looks, setLooks] = useState(0);
  const { value: cards, problem } = useCall('agents', {}, { topic: 'settings', version: looks });
  const order = (card: AgentCard) =>
    settings.model === `agent:${card.id}` ? 0 : card.installed ? 1 : 2;
  return (
    <>
      <Pending value={cards} problem={problem} />
      {cards
        ?.toSorted((a, b) => order(a) - order(b))
        .map(card => (
          <Agent key={card.id} card={card} />
        ))}
      <OwnAgent />
      <Button onClick={() => setLooks(looks + 1)}>Look again</Button>
    </>
  );
}

function Agent({ card }: { card: AgentCard }) {
  const { client } = useServices();
  const { settings, save, putInUse } = useSettings();
  const action = useAction();
  const [works, setWorks] = useState(false);
  const model = `agent:${card.id}`;
  const inUse = settings.model === model;
  const others = settings.consented_agents.filter(id => id !== card.id);
  const consented = settings.consented_agents.includes(card.id);
  const disabled = action.busy || !card.installed || !(card.confined || consented);

  const check = async () => {
    setWorks(false);
    await client.call('check_agent', { agent: card.id });
    setWorks(true);
  };
  const remove = () => {
    const agents = Object.fromEntries(
      Object.entries(settings.agents).filter(([id]) => id !== card.id),
    );
    return save({ agents, consented_agents: others, ...(inUse ? { model: '' } : {}) });
  };

  return (
    <ConnectionCard
      name={card.name}
      status={statusOf(card, inUse)}
      inUse={inUse}
      open={card.installed}
    >
      {!card.installed && card.install && (
        <Hint>
          To install it: <code>{card.install}</code>
        </Hint>
      )}
      {card.confined ? (
        <Hint>It uses your own sign-in, and gets only Mindlake's tools.</Hint>
      ) : (
        <Checkbox
          label="I accept that it has tools of its own"
          hint="They cannot all be switched off, so it could read locked notes or change files without asking. Changes to notes are detected and can be undone."
          checked={consented}
          onChange={on =>
            action.run(() => save({ consented_agents: on ? [...others, card.id] : others }))
          }
        />
      )}
      <div role="status">{works && <Hint>It starts, and asks for no sign-in.</Hint>}</div>
      <Problem text={action.problem} />
      <div className="ml-row ml-wrap">
        {!inUse && (
          <Button
            look="primary"
            disabled={disabled}
            onClick={() => action.run(() => putInUse(model))}
          >
            Use
          </Button>
        )}
        <Button disabled={disabled} onClick={() => action.run(check)}>
          Test connection
        </Button>
        {card.added_by_user && <Button onClick={() => action.run(remove)}>Remove</Button>}
      </div>
    </ConnectionCard>
  );
}

function statusOf({ installed }: AgentCard, inUse: boolean): string {
  if (inUse) {
    return installed ? 'In use' : 'In use · Not installed';
  }
  return installed ? 'Installed' : 'Not installed';
}

function OwnAgent() {
  const { client } = useServices();
  const action = useAction();
  const [name, setName] = useState('');
  const [command, setCommand] = useState('');
  const add = async () => {
    await client.call('add_agent', { name, command });
    setName('');
    setCommand('');
  };
  return (
    <ConnectionCard name="Another agent">
      <Field label="Name">
        <input value={name} onChange={event => setName(event.target.value)} />
      </Field>
      <Field label="Command that speaks the Agent Client Protocol">
        <input value={command} onChange={event => setCommand(event.target.value)} />
      </Field>
      <Problem text={action.problem} />
      <Button onClick={() => action.run(add)}>Add</Button>
    </ConnectionCard>
  );
}
