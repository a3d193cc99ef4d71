import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';

import { useCall } from '../shared/hooks';
import { SaveButton } from './Status';

/** For changes that have no card, such as an undo, a restore or a ticked task. */
export function UnsavedNotice() {
  const { value: entries = [] } = useCall('list_unsaved_entries', {}, { topic: 'journal' });
  const shown = new Map<string, number>();
  for (const { id, steps } of entries.filter(entry => entry.author === 'user')) {
    const names = steps.filter(step => step.unsaved).map(step => PathExt.basename(step.path));
    shown.set(names.join(', '), id);
  }
  return [...shown].map(([names, entry]) => (
    <div key={names} className="ml-row ml-wrap ml-unsaved" role="status">
      <span className="ml-grow">{names}: applied, unsaved</span>
      <SaveButton entry={entry} />
    </div>
  ));
}
