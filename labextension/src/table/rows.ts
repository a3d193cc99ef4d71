import type { TableRow } from '../api/generated';

export const FIELDS = ['summary', 'comment', 'kind', 'topic', 'date', 'language'] as const;

export type Column = 'path' | (typeof FIELDS)[number];

export interface Order {
  column: Column;
  descending: boolean;
}

const COLUMNS: Column[] = ['path', ...FIELDS];
const collator = new Intl.Collator(undefined, { numeric: true });
const languages = new Intl.DisplayNames(undefined, { type: 'language' });
const languageNames = new Map([['', '']]);

export function shown(row: TableRow, column: Column): string {
  if (column === 'language' && !languageNames.has(row.language)) {
    languageNames.set(row.language, languages.of(row.language) ?? row.language);
  }
  return column === 'language' ? languageNames.get(row.language)! : row[column];
}

/** Empty values come last in either direction. */
export function sorted(rows: TableRow[], { column, descending }: Order): TableRow[] {
  return rows.toSorted((one, other) => {
    const [a, b] = [shown(one, column), shown(other, column)];
    return (
      Number(!a) - Number(!b) || (a === b ? 0 : collator.compare(a, b)) * (descending ? -1 : 1)
    );
  });
}

/** Every word must occur: anywhere, or for `kind:report` in that column. */
export function filtered(rows: TableRow[], filter: string): TableRow[] {
  const tests = (filter.toLowerCase().match(/\S+/g) ?? []).map(word => {
    const column = COLUMNS.find(name => word.startsWith(`${name}:`));
    return column
      ? { columns: [column], text: word.slice(column.length + 1) }
      : { columns: COLUMNS, text: word };
  });
  return rows.filter(row =>
    tests.every(({ columns, text }) =>
      columns.some(column => shown(row, column).toLowerCase().includes(text)),
    ),
  );
}
