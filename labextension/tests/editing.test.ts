import { YFile, YNotebook } from '@jupyter/ydoc';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import type { CellTarget } from '../src/api/generated';
import { matchesSources, setCells, setText } from '../src/workbench/editing';

fc.configureGlobal({ seed: 16, numRuns: 300 });

const texts = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '🚀', '🚁', 'é'), maxLength: 8 });

function createCell(id: string, source: string, text: string | string[] = `${id}\n`) {
  const outputs = [{ output_type: 'stream', name: 'stdout', text }];
  return {
    id,
    cell_type: 'code',
    source,
    metadata: { trusted: true },
    execution_count: 1,
    outputs,
  };
}

function createNotebook(sources: string[]): YNotebook {
  const notebook = new YNotebook();
  notebook.insertCells(
    0,
    sources.map((source, index) => createCell(`old${index}`, source)),
  );
  notebook.clearUndoHistory();
  return notebook;
}

function keepCell(keep: number, source: string | null = null): CellTarget {
  return { keep, source, cell: '' };
}

function addCell(cell: object): CellTarget {
  return { keep: null, source: null, cell: JSON.stringify(cell) };
}

function markRunning(notebook: YNotebook, index: number): void {
  Object.assign(notebook.cells[index], { executionState: 'running' });
}

/** The sources of a notebook, and any mix of deletions, moves, edits and insertions. */
const edits = fc.array(texts, { minLength: 1, maxLength: 7 }).chain(sources =>
  fc
    .tuple(
      fc.shuffledSubarray([...sources.keys()]),
      fc.array(fc.option(texts), { minLength: 7, maxLength: 7 }),
      fc.array(fc.tuple(fc.nat(7), texts), { maxLength: 3 }),
    )
    .map(([kept, newSources, insertions]) => {
      const targets = kept.map(index => keepCell(index, newSources[index]));
      insertions.forEach(([position, source], index) =>
        targets.splice(position, 0, addCell(createCell(`new${index}`, source))),
      );
      return { sources, targets };
    }),
);

function getExpectedCells(sources: string[], targets: CellTarget[]) {
  return targets.map(({ keep, source, cell }) =>
    keep === null ? JSON.parse(cell) : createCell(`old${keep}`, source ?? sources[keep]),
  );
}

describe('setCells', () => {
  test('gives the target cells with their ids, outputs and trust', async () => {
    await fc.assert(
      fc.property(edits, ({ sources, targets }) => {
        const notebook = createNotebook(sources);
        setCells(notebook, targets);
        expect(notebook.cells.map(cell => cell.toJSON())).toEqual(
          getExpectedCells(sources, targets),
        );
      }),
    );
  });

  test('never recreates a running cell, or else changes nothing', async () => {
    await fc.assert(
      fc.property(edits, fc.uniqueArray(fc.nat(6), { maxLength: 3 }), (edit, indexes) => {
        const { sources, targets } = edit;
        const notebook = createNotebook(sources);
        const order = targets.flatMap(({ keep }) => (indexes.includes(keep!) ? [keep!] : []));
        order.forEach(index => markRunning(notebook, index));
        const [running, before] = [order.map(index => notebook.cells[index]), notebook.toJSON()];
        if (String(order) !== String(order.toSorted())) {
          expect(() => setCells(notebook, targets)).toThrow('running cells');
          expect(notebook.toJSON()).toEqual(before);
          return;
        }
        setCells(notebook, targets);
        expect(running.every(cell => notebook.cells.includes(cell))).toBe(true);
        expect(notebook.cells.map(cell => cell.toJSON())).toEqual(
          getExpectedCells(sources, targets),
        );
      }),
    );
  });

  test('is taken back by the editor’s own undo', async () => {
    await fc.assert(
      fc.property(edits, ({ sources, targets }) => {
        const notebook = createNotebook(sources);
        const before = notebook.toJSON();
        setCells(notebook, targets);
        while (notebook.canUndo()) {
          notebook.undo();
        }
        expect(notebook.toJSON()).toEqual(before);
      }),
    );
  });

  test.each([
    [[1, 2, 3, 0], 'old0'],
    [[3, 0, 1, 2], 'old3'],
  ])('recreates only the moved cell for the order %j', (order, movedId) => {
    const notebook = createNotebook(['a', 'b', 'c', 'd']);
    const before = [...notebook.cells];
    setCells(
      notebook,
      order.map(index => keepCell(index)),
    );
    expect(notebook.cells.filter(cell => !before.includes(cell)).map(({ id }) => id)).toEqual([
      movedId,
    ]);
  });

  test('does not remove a running cell', () => {
    const notebook = createNotebook(['a', 'b']);
    markRunning(notebook, 1);
    expect(() => setCells(notebook, [keepCell(0)])).toThrow('is running');
    expect(notebook.cells).toHaveLength(2);
  });

  test('joins the lines of a printed output', () => {
    const notebook = createNotebook([]);
    setCells(notebook, [addCell(createCell('id', 'print()', ['one\n', 'two\n']))]);
    expect(notebook.cells[0].toJSON()).toEqual(createCell('id', 'print()', 'one\ntwo\n'));
  });

  test('passes an id on to a replacement, and never repeats one', () => {
    const notebook = createNotebook(['a', 'b']);
    const added = ['old0', 'old1'].map(id => addCell(createCell(id, 'new')));
    setCells(notebook, [...added, keepCell(1)]);
    const ids = notebook.cells.map(cell => cell.id);
    expect([ids[0], ids[2], new Set(ids).size]).toEqual(['old0', 'old1', 3]);
  });
});

describe('setText', () => {
  test('gives the text, and undo keeps what was typed just before', async () => {
    await fc.assert(
      fc.property(texts, texts, (typed, source) => {
        const file = new YFile();
        file.updateSource(0, 0, typed);
        const hasChanged = setText(file, source);
        expect([file.getSource(), hasChanged]).toEqual([source, typed !== source]);
        if (hasChanged) {
          file.undo();
        }
        expect(file.getSource()).toBe(typed);
      }),
    );
  });

  test('keeps a byte order mark', () => {
    const file = new YFile();
    file.setSource('\ufeffold');
    setText(file, 'new');
    expect(file.getSource()).toBe('\ufeffnew');
  });
});

test.each([
  [['\ufeffa\r\nb'], ['a\nb'], true],
  [['typed', 'b'], [null, 'b'], true],
  [['a', 'typed'], [null, 'b'], false],
  [['a', 'b'], [null], false],
])('matchesSources(%j, %j) is %s', (actual, expected, result) => {
  expect(matchesSources(actual, expected)).toBe(result);
});
