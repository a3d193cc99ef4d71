import { PathExt } from '@jupyterlab/coreutils';
import { closeIcon } from '@jupyterlab/ui-components';
import React from 'react';

import type { ActionResult } from '../api/generated';
import { ChangeCard } from '../changes/ChangeCard';
import { Hits } from '../search/Hits';
import { Button, Hint, IconButton, Problem } from '../shared/controls';
import { useAction } from '../shared/hooks';
import { Markdown } from '../shared/Markdown';
import { useServices } from '../shared/services';
import { Duplicates } from './Duplicates';
import { Row } from './Row';
import type { Run } from './store';

/** With `chat`, only the sheet of the file that this chat is about: the chat has the rest. */
export function RunCard({ run, chat }: { run: Run; chat?: string }) {
  const { actions } = useServices();
  const applying = useAction();
  const { action, progress, unticked } = run;
  const results = run.results.filter(result => !chat || result.chat === chat);
  const open = results.flatMap(r => r.proposals).filter(each => !run.applied.includes(each));
  const ticked = open.filter(each => !unticked.has(each));

  return (
    <section className={`ml-card ${open.length ? 'ml-attention' : ''}`} aria-label={action.label}>
      <div className="ml-row">
        <strong className="ml-grow">{action.label}</strong>
        {open.length > 2 && (
          <Button look="link" onClick={() => actions.setTicked(run, open, ticked.length === 0)}>
            {ticked.length ? 'Untick all' : 'Tick all'}
          </Button>
        )}
        <IconButton
          shiftsRows
          icon={closeIcon}
          label="Dismiss"
          onClick={() => actions.dismiss(run)}
        />
      </div>
      {results.map(result => (
        <div key={result.path} className="ml-result">
          {!chat && <Findings result={result} isFolder={action.on === 'folder'} />}
          {result.proposals.map(
            (proposal, index) =>
              !run.applied.includes(proposal) && (
                <Row
                  key={index}
                  proposal={proposal}
                  ticked={!unticked.has(proposal)}
                  onTick={on => actions.setTicked(run, [proposal], on)}
                />
              ),
          )}
        </div>
      ))}
      {progress && (
        <div className="ml-row" role="status">
          <label className="ml-grow ml-quiet">
            {progress.total > 1 && `${progress.done + 1} of ${progress.total}: `}
            {PathExt.basename(progress.path) || 'The vault'}
            {progress.detail && `, ${progress.detail}`}
            <progress value={progress.total > 1 ? progress.done : undefined} max={progress.total} />
          </label>
          <Button onClick={run.cancel}>Cancel</Button>
        </div>
      )}
      {run.wasCancelled && (
        <Hint>
          Cancelled after {run.results.length} of {run.paths.length}.
        </Hint>
      )}
      <Problem text={run.problem ?? applying.problem} />
      {open.length > 0 && (
        <div className="ml-row ml-decision">
          <Button
            look="primary"
            shiftsRows
            disabled={applying.busy || ticked.length === 0}
            onClick={() => applying.run(() => actions.apply(run, ticked))}
          >
            {action.button}
          </Button>
          <span className="ml-quiet">
            {open.length > 1 && `${ticked.length} of ${open.length} ticked`}
          </span>
        </div>
      )}
      {run.cards.map(card => (
        <ChangeCard
          key={card.id}
          card={card}
          open={run.cards.length < 3 || card.outcome !== 'applied'}
        />
      ))}
    </section>
  );
}

function Findings({ result, isFolder }: { result: ActionResult; isFolder: boolean }) {
  const { chat, view, workbench } = useServices();
  const { path, text, problem, hits, duplicates } = result;
  const followUp = () => chat.open(result.chat).then(() => view.set('Chat'));
  return (
    <>
      <div className="ml-row">
        {isFolder ? (
          <span className="ml-quiet">{path ? `${path}/` : 'The whole vault'}</span>
        ) : (
          <Button look="link" title={path} onClick={() => workbench.open({ path })}>
            {PathExt.basename(path)}
          </Button>
        )}
        <span className="ml-grow" />
        {result.chat && (
          <Button look="link" onClick={followUp}>
            Follow up
          </Button>
        )}
      </div>
      <Problem text={problem} />
      {text && (
        <div className="ml-finding">
          <Markdown text={text} />
        </div>
      )}
      {hits.length > 0 && <Hits hits={hits} />}
      {duplicates.length > 0 && <Duplicates groups={duplicates} />}
    </>
  );
}
