import React, { useState } from 'react';

import { Button } from '../shared/controls';
import { count } from '../shared/format';
import { sharedEnds } from '../shared/text';

const LINES_AT_FIRST = 300;
const TAGS: Record<string, 'ins' | 'del'> = { '+': 'ins', '-': 'del' };
const GAP = '@@';

export function Diff({ diff }: { diff: string }) {
  const [showsAll, setShowsAll] = useState(false);
  const lines = diff.split('\n');
  const shown = showsAll ? lines : lines.slice(0, LINES_AT_FIRST);
  const counterparts = counterpartsIn(lines);
  return (
    <div className="ml-diff">
      {shown.map((line, index) => (
        <Line key={index} line={line} counterpart={counterparts.get(index)} />
      ))}
      {shown.length < lines.length && (
        <Button look="link" onClick={() => setShowsAll(true)}>
          Show {count(lines.length - shown.length, 'more line')}
        </Button>
      )}
    </div>
  );
}

function Line({ line, counterpart }: { line: string; counterpart?: string }) {
  const Tag = TAGS[line[0]] ?? 'div';
  const [sign, text] = line === GAP ? ['⋯', ''] : [line[0], line.slice(1)];
  return (
    <Tag>
      <span className="ml-sign">{sign}</span>
      {counterpart ? <Marked text={text} other={counterpart.slice(1)} /> : text}
    </Tag>
  );
}

/** A paragraph is one line, in which a changed word would be hard to find. */
function Marked({ text, other }: { text: string; other: string }) {
  const { head, tail } = sharedEnds(text, other);
  const end = text.length - tail;
  return (
    <>
      {text.slice(0, head)}
      <mark>{text.slice(head, end)}</mark>
      {text.slice(end)}
    </>
  );
}

/** Where some lines are replaced by as many, the other version of each, by its index. */
function counterpartsIn(lines: string[]): Map<number, string> {
  const counterparts = new Map<number, string>();
  const signs = lines.map(line => line[0] ?? ' ').join('');
  for (const run of signs.matchAll(/(-+)(\+*)/g)) {
    const [, removed, added] = run;
    if (removed.length === added.length) {
      for (let old = run.index; old < run.index + removed.length; old++) {
        counterparts.set(old, lines[old + removed.length]);
        counterparts.set(old + removed.length, lines[old]);
      }
    }
  }
  return counterparts;
}
