import React, { useDeferredValue, useMemo, useState } from 'react';

import { ActionMenu } from '../actions/ActionMenu';
import type { ActionResult } from '../api/generated';
import { Button, Hint, Problem } from '../shared/controls';
import { count } from '../shared/format';
import { useCall, useIndexVersion } from '../shared/hooks';
import { Grid } from './Grid';
import { RenameBar } from './RenameBar';
import { filtered, type Order, sorted } from './rows';

const SETTLING_MS = 300;

export function VaultTable() {
  const { value: all, problem } = useCall(
    'table',
    {},
    { topic: 'jobs', version: useIndexVersion(), delayMs: SETTLING_MS },
  );
  const [filter, setFilter] = useState('');
  const [order, setOrder] = useState<Order>({ column: 'path', descending: false });
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  const [renames, setRenames] = useState<Map<string, ActionResult> | null>(null);
  const wanted = useDeferredValue(filter);
  const inOrder = useMemo(() => sorted(all ?? [], order), [all, order]);
  const rows = useMemo(() => filtered(inOrder, wanted), [inOrder, wanted]);
  // What a filter hides is not acted on.
  const paths = useMemo(
    () => rows.map(row => row.path).filter(path => selected.has(path)),
    [rows, selected],
  );

  return (
    <>
      <div className="ml-row ml-wrap ml-toolbar">
        <input
          className="ml-grow"
          type="search"
          aria-label="Filter the table"
          placeholder="Filter, like kind:report"
          data-autofocus
          value={filter}
          onChange={event => setFilter(event.target.value)}
        />
        <span className="ml-quiet" role="status">
          {all ? count(rows.length, 'file') : !problem && 'Reading the vault…'}
          {paths.length > 0 && `, ${paths.length.toLocaleString()} selected`}
        </span>
        <ActionMenu label="Act on the selected files" paths={paths} />
        <Button
          aria-pressed={renames !== null}
          onClick={() => setRenames(renames ? null : new Map())}
        >
          Bulk rename
        </Button>
      </div>
      {renames && <RenameBar paths={paths} onPreview={setRenames} />}
      <Problem text={problem} />
      <Grid {...{ rows, filter, order, setOrder, selected, setSelected, renames }} />
      {all && rows.length === 0 && (
        <Hint>{all.length ? 'No file matches.' : 'The vault is empty.'}</Hint>
      )}
    </>
  );
}
