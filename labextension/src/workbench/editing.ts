/** Applying the server's edits to open documents, so that Ctrl+Z takes them back. */
import type {
  ISharedCell,
  ISharedNotebook,
  ISharedText,
  IYText,
  SharedCell,
  YNotebook,
} from '@jupyter/ydoc';

import type { CellTarget } from '../api/generated';
import { sharedEnds } from '../shared/text';

/** A null in `expected` matches any text. */
export function matchesSources(actual: string[], expected: (string | null)[]): boolean {
  const matches = (text: string, index: number) =>
    expected[index] === null || normalizeText(text) === expected[index];
  return actual.length === expected.length && actual.every(matches);
}

/** Replace only the part that differs, which keeps the cursor and other people's typing. */
export function setText(shared: ISharedText, source: string): boolean {
  const old = shared.getSource();
  if (normalizeText(old) === source) {
    return false;
  }
  const text = old.startsWith('\ufeff') ? `\ufeff${source}` : source;
  const { head, tail } = sharedEnds(old, text);
  runAsUndoStep(shared as IYText, () =>
    shared.updateSource(head, old.length - tail, text.slice(head, text.length - tail)),
  );
  return true;
}

export function insertText(shared: ISharedText, offset: number, text: string): void {
  runAsUndoStep(shared as IYText, () => shared.updateSource(offset, offset, text));
}

/** Returns the indexes of the cells that changed. If it throws, nothing has changed. */
export function setCells(notebook: ISharedNotebook, targets: CellTarget[]): number[] {
  const running = new Set([...notebook.cells.keys()].filter(i => isRunning(notebook.cells[i])));
  const runningOrder = targets.flatMap(({ keep }) => (running.has(keep!) ? [keep!] : []));
  if (runningOrder.length < running.size) {
    throw new Error('a cell that this removes is running; interrupt it, or wait for it');
  }
  if (runningOrder.some((keep, index) => keep < runningOrder[index - 1])) {
    throw new Error('running cells cannot change places; wait until they have finished');
  }
  const changed = new Set<number>();
  runAsUndoStep(notebook as YNotebook, () => arrangeCells(notebook, targets, running, changed));
  targets.forEach(({ source }, index) => {
    if (source !== null && setText(notebook.cells[index], source)) {
      changed.add(index);
    }
  });
  return [...changed];
}

export function isRunning(cell: ISharedCell): boolean {
  return cell.cell_type === 'code' && 'executionState' in cell && cell.executionState === 'running';
}

/** A move recreates the cell, which cuts it off from its kernel, so `running` cells never move. */
function arrangeCells(
  notebook: ISharedNotebook,
  targets: CellTarget[],
  running: ReadonlySet<number | null>,
  changed: Set<number>,
): void {
  const kept = new Set(targets.map(target => target.keep));
  const order: (number | null)[] = [...notebook.cells.keys()].filter(index => kept.has(index));
  // Deletions come first, so that a replacement can take over the id of the cell that it replaces.
  for (let index = notebook.cells.length - 1; index >= 0; index--) {
    if (!kept.has(index)) {
      notebook.deleteCell(index);
    }
  }
  const move = (from: number, to: number) => {
    notebook.moveCell(from, to);
    order.splice(to, 0, ...order.splice(from, 1));
  };
  targets.forEach(({ keep, cell }, index) => {
    if (keep === null) {
      notebook.insertCell(index, parseCell(cell, notebook));
      order.splice(index, 0, null);
      changed.add(index);
      return;
    }
    // One cell going down should be one move, not a move for each cell that it passes.
    const isPassing = () =>
      order[index + 1] === keep &&
      targets[index + 1]?.keep !== order[index] &&
      !running.has(order[index]);
    while (order[index] !== keep && (running.has(keep) || isPassing())) {
      move(index, order.length - 1);
    }
    if (order[index] !== keep) {
      move(order.indexOf(keep), index);
      changed.add(index);
    }
  });
}

function parseCell(json: string, notebook: ISharedNotebook): SharedCell.Cell {
  const cell = JSON.parse(json);
  // `insertCell` would join the lines of a stream with commas.
  for (const output of cell.outputs ?? []) {
    if (Array.isArray(output.text)) {
      output.text = output.text.join('');
    }
  }
  const isIdTaken = notebook.cells.some(each => each.id === cell.id);
  return isIdTaken ? { ...cell, id: undefined } : cell;
}

/** Edits within half a second would otherwise merge with the user's own. */
function runAsUndoStep({ undoManager }: Pick<IYText, 'undoManager'>, edit: () => void): void {
  undoManager?.stopCapturing();
  edit();
  undoManager?.stopCapturing();
}

function normalizeText(text: string): string {
  return text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
}
