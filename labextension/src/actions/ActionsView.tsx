import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';

import { Button, Hint, Problem } from '../shared/controls';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { TABLE_COMMAND } from '../table/panel';
import { ActionMenu } from './ActionMenu';
import { Review } from './Review';
import { RunCard } from './RunCard';

export function ActionsView() {
  const { actions, commands, workbench } = useServices();
  const runs = useObservable(actions.runs);
  const { note } = useObservable(workbench.screen);
  return (
    <div className="ml-scroll">
      <div className="ml-row">
        {note && (
          <strong className="ml-grow ml-ellipsis" title={note}>
            {PathExt.basename(note)}
          </strong>
        )}
        <Button look="link" onClick={() => commands.execute(TABLE_COMMAND)}>
          Vault table
        </Button>
      </div>
      {note && (
        <div className="ml-row ml-action-menu">
          <ActionMenu label={`Act on ${PathExt.basename(note)}`} paths={[note]} />
        </div>
      )}
      <Problem text={useObservable(actions.catalog).problem} />
      <Review />
      {runs.map(run => (
        <RunCard key={run.id} run={run} />
      ))}
      {runs.length === 0 && (
        <Hint>
          Right-click files or a folder in the file browser, and choose from the Mindlake menu.
          Results appear here, and no file changes until you approve.
        </Hint>
      )}
    </div>
  );
}

/** The sheet of the action that began the chat on show. */
export function ChatSheet() {
  const { actions, chat } = useServices();
  const { id } = useObservable(chat.state);
  const run = useObservable(actions.runs).find(({ results }) =>
    results.some(result => result.chat === id && result.proposals.length > 0),
  );
  return run ? (
    <div className="ml-approvals ml-sheet">
      <RunCard key={id} run={run} chat={id} />
    </div>
  ) : null;
}
