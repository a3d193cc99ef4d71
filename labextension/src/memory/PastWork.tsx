import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';

import type { Capture } from '../api/generated';
import { Hint, Pending } from '../shared/controls';
import { when } from '../shared/format';
import { useCall } from '../shared/hooks';
import { spotOf } from '../shared/PlaceLink';
import { useServices } from '../shared/services';

const LIMIT = 50;
const TYPING_PAUSE_MS = 150;

/** The captures that match a query, or with none the latest. */
export function PastWork({ query }: { query: string }) {
  const { workbench } = useServices();
  const { value, problem } = useCall(
    'search_captures',
    { query, limit: LIMIT },
    { topic: 'memory', delayMs: TYPING_PAUSE_MS },
  );
  return (
    <div className="ml-scroll">
      {!query.trim() && (
        <Hint>
          Search by words, by a day such as <code>Tuesday</code> or <code>last week</code>, or with{' '}
          <code>after:2026-01</code> and <code>before:</code>.
        </Hint>
      )}
      <Pending value={value} problem={problem} />
      <div role="status">
        {value?.length === 0 && (
          <Hint>
            {query.trim() ? 'No capture matches.' : 'What you save from now on appears here.'}
          </Hint>
        )}
      </div>
      <ul className="ml-list" aria-label="Past work">
        {value?.map(({ capture, capture: { place } }) => (
          <li key={place.capture}>
            <button type="button" className="ml-match" onClick={() => workbench.open(place)}>
              <span className="ml-row" title={place.path}>
                <strong className="ml-ellipsis ml-grow">{PathExt.basename(place.path)}</strong>
                <span className="ml-quiet ml-when">{when(place.time!)}</span>
              </span>
              <span className={`ml-snippet ${place.cell === null ? 'ml-prose-text' : ''}`}>
                <span className="ml-spot">{`${capture.verb} ${spotOf(place)}`}</span>
                {gistOf(capture)}
              </span>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

function gistOf({ source, output, earlier_output, heading }: Capture): string {
  const outputs = [earlier_output.slice(0, 60), output.slice(0, 200)];
  return outputs.filter(Boolean).join(' → ') || source.slice(0, 200) || heading;
}
