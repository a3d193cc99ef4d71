import React, { useState } from 'react';

import { ActionSettings, JOBS } from '../actions/ActionSettings';
import type { Setup } from '../api/generated';
import { MemorySettings } from '../memory/MemorySettings';
import { Hint, Problem } from '../shared/controls';
import { ChoicesContext, kindOf, useSettings } from './choices';
import { connectionsFor } from './connections';
import { AutonomySetting, Switch, TextSetting } from './fields';
import { McpSettings } from './McpSettings';
import { Route } from './Route';
import { Shortcuts } from './Shortcuts';
import { WebIndexes } from './WebIndexes';

export function SettingsView({ setup }: { setup: Setup }) {
  return (
    <ChoicesContext.Provider value={{ setup, alongWithUse: {} }}>
      <div className="ml-scroll">
        <h3>Availability</h3>
        {setup.from_environment && setup.chat ? (
          <Hint>
            AI is on, as Jupyter was started with <code>MINDLAKE_MODEL</code> set. That also decides
            what answers.
          </Hint>
        ) : (
          <Switch
            name="ai"
            label="Use AI"
            hint="With it off, nothing is sent to any model. Search still works."
          />
        )}
        <h3>Connection</h3>
        <Problem text={setup.problem} />
        <ConnectionTiles />
        {setup.features
          .filter(({ id }) => !(id in JOBS))
          .map(feature => (
            <Route key={feature.id} feature={feature} />
          ))}
        <h3>Behaviour</h3>
        <AutonomySetting />
        <TextSetting name="instructions" label="Custom instructions" multiline />
        <Switch name="share_tasks" label="Let the assistant list tasks" />
        <Switch
          name="contacts"
          label="Let the assistant read contacts"
          hint="From vCard files in the vault."
        />
        <h3>Shortcuts</h3>
        <Shortcuts />
        <ActionSettings />
        <MemorySettings />
        <h3>Finding sources</h3>
        <Switch
          name="meaning"
          label="Search by meaning"
          hint="Downloads a 23 MB model that runs on this computer."
        />
        <Hint>Find sources asks these, only when you press its button:</Hint>
        <WebIndexes />
        <details className="ml-section">
          <summary>Advanced</summary>
          <Switch
            name="allow_running"
            label="Let the assistant run cells and commands"
            hint="You approve the exact text each time. Code that runs can read any file, locked notes too, and its output goes to the model."
          />
          <TextSetting
            name="embedding_model"
            label="Embedding model (ONNX: a Hub id or a folder)"
          />
          <TextSetting name="context_tokens" label="Context window of the compatible endpoint" />
          <Switch name="endpoint_sees" label="The compatible endpoint takes images" />
          <Switch
            name="dictation"
            label="Dictation"
            hint="Downloads Whisper, which runs on this computer."
          />
          <McpSettings />
        </details>
      </div>
    </ChoicesContext.Provider>
  );
}

function ConnectionTiles() {
  const { setup, settings } = useSettings();
  const [shown, setShown] = useState(settings.model ? kindOf(settings.model) : undefined);
  const connections = connectionsFor(setup);
  const Cards = connections.find(({ kind }) => kind === shown)?.Cards;
  return (
    <>
      <div className="ml-tiles" role="group" aria-label="Connection">
        {connections.map(({ kind, tile }) => (
          <button
            key={kind}
            type="button"
            aria-pressed={kind === shown}
            onClick={() => setShown(kind)}
          >
            {tile}
          </button>
        ))}
      </div>
      {Cards && <Cards />}
    </>
  );
}
