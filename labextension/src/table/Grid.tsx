import { PathExt } from '@jupyterlab/coreutils';
import React, { useEffect, useRef, useState } from 'react';

import type { ActionResult, TableRow } from '../api/generated';
import { sentence } from '../shared/format';
import { useServices } from '../shared/services';
import { type Column, FIELDS, type Order, shown } from './rows';

const ROW_PX = 28;
const SPARE_ROWS = 10;

interface Props {
  rows: TableRow[];
  filter: string;
  order: Order;
  setOrder: (order: Order) => void;
  selected: ReadonlySet<string>;
  setSelected: (paths: ReadonlySet<string>) => void;
  renames: Map<string, ActionResult> | null;
}

/** Draws only the rows that a screen can hold, between two spacers. */
export function Grid({ rows, filter, order, setOrder, selected, setSelected, renames }: Props) {
  const [topRow, setTopRow] = useState(0);
  const lastClicked = useRef(0);
  const node = useRef<HTMLDivElement>(null);
  useEffect(() => {
    node.current?.scrollTo({ top: 0 });
  }, [filter, order]);
  const drawn = Math.ceil(screen.height / ROW_PX) + 2 * SPARE_ROWS;
  const first = Math.max(0, Math.min(topRow - SPARE_ROWS, rows.length - drawn));
  const select = (from: number, to: number, on: boolean) => {
    const paths = new Set(selected);
    rows
      .slice(Math.min(from, to), Math.max(from, to) + 1)
      .forEach(({ path }) => paths[on ? 'add' : 'delete'](path));
    setSelected(paths);
  };
  const heading = (column: Column) => {
    const isSorted = order.column === column;
    const direction = order.descending ? 'descending' : 'ascending';
    return (
      <th
        key={column}
        className={`ml-${column}-column`}
        aria-sort={isSorted ? direction : undefined}
      >
        <button
          type="button"
          onClick={() => setOrder({ column, descending: isSorted && !order.descending })}
        >
          {column === 'path' ? 'File' : sentence(column)}
          <span aria-hidden>{isSorted && (order.descending ? ' ▾' : ' ▴')}</span>
        </button>
      </th>
    );
  };

  return (
    <div
      ref={node}
      className="ml-grid"
      onScroll={event => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_PX))}
    >
      <table aria-label="Files" aria-rowcount={rows.length + 1}>
        <thead>
          <tr>
            <th className="ml-tick-column">
              <input
                type="checkbox"
                aria-label="Select all"
                checked={rows.length > 0 && rows.every(row => selected.has(row.path))}
                onChange={event => select(0, rows.length, event.target.checked)}
              />
            </th>
            {heading('path')}
            {renames && <th className="ml-path-column">New name</th>}
            {FIELDS.map(heading)}
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: first * ROW_PX }} />
          {rows.slice(first, first + drawn).map((row, offset) => (
            <tr key={row.path} aria-rowindex={first + offset + 2} style={{ height: ROW_PX }}>
              <td>
                <input
                  type="checkbox"
                  aria-label={`Select ${row.path}`}
                  checked={selected.has(row.path)}
                  onChange={({ target, nativeEvent }) => {
                    const index = first + offset;
                    select(
                      (nativeEvent as MouseEvent).shiftKey ? lastClicked.current : index,
                      index,
                      target.checked,
                    );
                    lastClicked.current = index;
                  }}
                />
              </td>
              <Cells row={row} renames={renames} />
            </tr>
          ))}
          <tr aria-hidden style={{ height: Math.max(rows.length - first - drawn, 0) * ROW_PX }} />
        </tbody>
      </table>
    </div>
  );
}

function Cells({ row, renames }: { row: TableRow } & Pick<Props, 'renames'>) {
  const { workbench } = useServices();
  const rename = renames?.get(row.path);
  const newName = rename && (rename.problem || rename.text || rename.proposals[0].label);
  return (
    <>
      <td title={row.path}>
        <button type="button" onClick={() => workbench.open({ path: row.path })}>
          {PathExt.basename(row.path)} <span className="ml-quiet">{PathExt.dirname(row.path)}</span>
        </button>
      </td>
      {renames && (
        <td className={rename?.problem ? 'ml-caution' : undefined} title={newName}>
          {newName}
        </td>
      )}
      {FIELDS.map(field => {
        const isOutdated = row.outdated.includes(field);
        const remark = isOutdated ? '\n(The file has changed since.)' : '';
        return (
          <td
            key={field}
            className={isOutdated ? 'ml-outdated' : undefined}
            title={shown(row, field) + remark}
          >
            {shown(row, field)}
          </td>
        );
      })}
    </>
  );
}
