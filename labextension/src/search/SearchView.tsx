import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';

import { PastWork } from '../memory/PastWork';
import { Checkbox, Hint, Problem } from '../shared/controls';
import { useCall, useIndexVersion, useListing } from '../shared/hooks';
import { Observable, useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { Hits } from './Hits';
import { IndexPanel } from './IndexPanel';

const LIMIT = 30;
const TYPING_PAUSE_MS = 80;

export const searchQuery = new Observable('');
const inThePast = new Observable(false);

export function SearchView() {
  const { setup, workbench } = useServices();
  const query = useObservable(searchQuery);
  const { note } = useObservable(workbench.screen);
  const version = useIndexVersion();
  // Once they have been on, paused captures can still be searched.
  const { captures, captures_since } = useObservable(setup)?.settings ?? {};
  const hasPast = Boolean(captures || captures_since);
  const isPast = useObservable(inThePast) && hasPast;
  const isEmpty = query.trim() === '';
  const found = useCall(
    'search',
    isEmpty || isPast ? null : { query, limit: LIMIT, unfinished: true },
    {
      version,
      delayMs: TYPING_PAUSE_MS,
    },
  );
  const related = useCall('related', isEmpty && note ? { path: note, limit: 6 } : null, {
    version,
  });
  useListing(found.value?.map(hit => hit.path));

  return (
    <>
      <input
        className="ml-search-box"
        type="search"
        aria-label="Search the vault"
        placeholder="Search cells, outputs and notes"
        data-autofocus
        value={query}
        onChange={event => searchQuery.set(event.target.value)}
        onKeyDown={event => {
          if (event.key === 'Enter' && found.value?.length) {
            void workbench.open(found.value[0].matches[0].place);
          }
        }}
      />
      {hasPast && (
        <div className="ml-past-toggle">
          <Checkbox label="In past work" checked={isPast} onChange={on => inThePast.set(on)} />
        </div>
      )}
      {isPast && <PastWork query={query} />}
      <div className="ml-scroll" hidden={isPast}>
        <Problem text={found.problem} />
        <div role="status">
          {found.value?.length === 0 && <Hint>Nothing matches.</Hint>}
          {!isEmpty && !found.value && !found.problem && <Hint>Searching…</Hint>}
        </div>
        {found.value && <Hits hits={found.value} />}
        {isEmpty && (
          <Hint>
            Use <code>"a phrase"</code> or <code>prefix*</code>. Narrow with <code>tag:</code>{' '}
            <code>person:</code> <code>folder:</code> <code>after:2026-01</code>{' '}
            <code>before:</code> or <code>kind:</code> code, prose, output or error.
          </Hint>
        )}
        {note && !!related.value?.length && (
          <>
            <h3>Closest to {PathExt.basename(note)}</h3>
            <Hits hits={related.value} />
          </>
        )}
      </div>
      <IndexPanel />
    </>
  );
}
