import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';

import type { Place } from '../api/generated';
import { Button } from './controls';
import { when } from './format';
import { useServices } from './services';

export function spotOf({ cell, page, line }: Place): string {
  if (cell !== null) {
    return `cell ${cell}`;
  }
  return page ? `page ${page}` : line ? `line ${line}` : '';
}

export function describePlace(place: Place): string {
  return [place.path, spotOf(place), place.state, place.time && `saved ${when(place.time)}`]
    .filter(Boolean)
    .join(', ');
}

export function CellState({ place }: { place: Place }) {
  return place.state && <span className="ml-badge ml-caution">{place.state}</span>;
}

export function PlaceLink({ place, number }: { place: Place; number: number }) {
  const { commands, previewed, workbench } = useServices();
  const preview = () => {
    previewed.set(place);
    void commands.execute('mindlake:show-preview');
  };
  return (
    <div className="ml-row">
      <button
        type="button"
        className="ml-citation ml-grow"
        title={describePlace(place)}
        onClick={() => workbench.open(place)}
      >
        <span className="ml-citation-number">{number}</span>
        <span className="ml-ellipsis">{PathExt.basename(place.path)}</span>
        <span className="ml-quiet">{place.time ? when(place.time) : spotOf(place)}</span>
        <CellState place={place} />
      </button>
      {!place.path.includes('://') && !place.capture && (
        <Button look="link" aria-label={`Preview ${place.path}`} onClick={preview}>
          Preview
        </Button>
      )}
    </div>
  );
}
