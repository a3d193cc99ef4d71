import React, { useState } from 'react';

import type { Settings } from '../api/generated';
import { useSettings } from '../settings/choices';
import { TextSetting } from '../settings/fields';
import { Route } from '../settings/Route';
import { Button, Checkbox, Field, Hint, Problem } from '../shared/controls';
import { useAction, useCall } from '../shared/hooks';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { withMember } from '../shared/sets';

type Job = Settings['background_jobs'][number];

export const JOBS: Record<Job, [label: string, hint: string]> = {
  titles: ['Title untitled notes', 'Renames Untitled3.ipynb after what it holds.'],
  filing: ['File new notes', 'From the top folder or Inbox, to where similar notes are.'],
  summaries: [
    'Summarise notes',
    'Every note is sent to the model. Summaries go to the vault table.',
  ],
  transcripts: [
    'Summarise transcripts',
    'On this computer, unless you pick a cloud model for them.',
  ],
};

export function ActionSettings() {
  const { setup, settings, save, isLocked } = useSettings();
  const action = useAction();
  const [showsWording, setShowsWording] = useState(false);
  const on = new Set(settings.background_jobs);
  return (
    <>
      <h3>Background jobs</h3>
      {(Object.keys(JOBS) as Job[]).map(job => {
        const feature = setup.features.find(({ id }) => id === job);
        return (
          <div key={job}>
            <Checkbox
              label={JOBS[job][0]}
              hint={JOBS[job][1]}
              checked={on.has(job)}
              disabled={isLocked('background_jobs')}
              onChange={checked =>
                action.run(() => save({ background_jobs: [...withMember(on, job, checked)] }))
              }
            />
            {on.has(job) && feature && <Route feature={feature} />}
          </div>
        );
      })}
      <Problem text={action.problem} />
      <TextSetting name="daily_cloud_calls" label="Cloud calls a day for background work" />
      <details className="ml-section" onToggle={event => setShowsWording(event.currentTarget.open)}>
        <summary>Wording of actions, and macros</summary>
        {showsWording && <Wording />}
        <Macros />
      </details>
    </>
  );
}

function Wording() {
  const { client } = useServices();
  const action = useAction();
  const { value: file, problem } = useCall('action_wording', {}, { topic: 'settings' });
  const [typed, setTyped] = useState<string>();
  const save = async () => {
    await client.call('reword_actions', { text: typed! });
    setTyped(undefined);
  };
  return (
    <>
      {file && (
        <Field label={file.location}>
          <textarea
            className="ml-wording"
            rows={16}
            spellCheck={false}
            value={typed ?? file.text}
            onChange={event => setTyped(event.target.value)}
          />
        </Field>
      )}
      <Problem text={problem ?? action.problem} />
      <Button disabled={typed === undefined} onClick={() => action.run(save)}>
        Save
      </Button>
      <Hint>Save it empty to get the original back.</Hint>
    </>
  );
}

function Macros() {
  const { actions, client } = useServices();
  const action = useAction();
  const macros = useObservable(actions.catalog).actions.filter(each => each.origin === 'macro');
  return (
    <>
      {macros.map(({ id, label }) => (
        <div key={id} className="ml-row">
          <span className="ml-grow">{label}</span>
          <Button
            look="link"
            aria-label={`Delete ${label}`}
            onClick={() => action.run(() => client.call('delete_macro', { action: id }))}
          >
            Delete
          </Button>
        </div>
      ))}
      {macros.length === 0 && (
        <Hint>Make a macro from entries of the journal, under Activity.</Hint>
      )}
      <Problem text={action.problem} />
    </>
  );
}
