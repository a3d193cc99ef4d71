import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';

import type { Hit, Match } from '../api/generated';
import { CellState, spotOf } from '../shared/PlaceLink';
import { useServices } from '../shared/services';

export function Hits({ hits }: { hits: Hit[] }) {
  return (
    <ul className="ml-list" aria-label="Results">
      {hits
        .filter(hit => !hit.copy_of)
        .map(hit => {
          const copies = hits.filter(other => other.copy_of === hit.path);
          return (
            <li key={hit.path}>
              <File hit={hit} />
              {copies.length > 0 && (
                <details className="ml-copies">
                  <summary>
                    {copies.length} near-{copies.length === 1 ? 'copy' : 'copies'}
                  </summary>
                  {copies.map(copy => (
                    <File key={copy.path} hit={copy} />
                  ))}
                </details>
              )}
            </li>
          );
        })}
    </ul>
  );
}

function File({ hit }: { hit: Hit }) {
  const { workbench } = useServices();
  return hit.matches.map((match, index) => (
    <button
      key={index}
      type="button"
      className="ml-match"
      onClick={() => workbench.open(match.place)}
    >
      {index === 0 && (
        <span className="ml-row" title={hit.path}>
          <strong className="ml-ellipsis">{PathExt.basename(hit.path)}</strong>
          <span className="ml-quiet ml-ellipsis ml-grow">{PathExt.dirname(hit.path)}</span>
        </span>
      )}
      <span className={`ml-snippet ml-${match.kind}-text`}>
        <span className="ml-spot">{spotOf(match.place)}</span>
        <CellState place={match.place} />
        <Highlighted match={match} />
      </span>
    </button>
  ));
}

function Highlighted({ match: { snippet, highlights } }: { match: Match }) {
  if (highlights.length === 0) {
    return snippet;
  }
  const words = highlights
    .toSorted((a, b) => b.length - a.length)
    .map(w => w.replace(/\./g, '\\.'));
  const pieces = snippet.split(new RegExp(`(?<![A-Za-z])(${words.join('|')})`));
  return pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece));
}
