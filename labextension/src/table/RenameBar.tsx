import React, { useEffect, useState } from 'react';

import type { ActionResult, Card } from '../api/generated';
import { ChangeCard } from '../changes/ChangeCard';
import { requireApplied } from '../changes/Status';
import { Button, Problem } from '../shared/controls';
import { count } from '../shared/format';
import { useAction, useCall } from '../shared/hooks';
import { useServices } from '../shared/services';

const TOKENS = '{name} {ext} {summary} {comment} {kind} {topic} {language} {date:%Y-%m} {modified}';
const TYPING_PAUSE_MS = 200;

interface Props {
  paths: string[];
  onPreview: (renames: Map<string, ActionResult>) => void;
}

export function RenameBar({ paths, onPreview }: Props) {
  const { client } = useServices();
  const action = useAction();
  const [pattern, setPattern] = useState('{topic}-{date:%Y-%m}{ext}');
  const [done, setDone] = useState<Card>();
  const {
    value: results,
    problem,
    isCurrent,
  } = useCall('renames', { paths, pattern }, { topic: 'journal', delayMs: TYPING_PAUSE_MS });
  useEffect(
    () => onPreview(new Map(results?.map(each => [each.path, each]))),
    [results, onPreview],
  );
  const proposals = results?.flatMap(each => each.proposals) ?? [];
  const left = results?.filter(each => each.problem).length ?? 0;
  const rename = async () => {
    const [card] = await client.call('apply_proposals', { proposals });
    setDone(card.lines.some(line => line.done) ? card : undefined);
    requireApplied(card);
  };

  return (
    <div className="ml-toolbar">
      <div className="ml-row ml-wrap">
        <input
          className="ml-grow ml-wording"
          aria-label="Pattern for the new names"
          value={pattern}
          onChange={event => setPattern(event.target.value)}
        />
        {left > 0 && (
          <span className="ml-badge ml-caution">{count(left, 'file')} cannot be renamed</span>
        )}
        <Button
          look="primary"
          disabled={action.busy || !isCurrent || proposals.length === 0}
          onClick={() => action.run(rename)}
        >
          Rename {count(proposals.length, 'file')}
        </Button>
      </div>
      <div className="ml-quiet">{paths.length ? TOKENS : 'Select the files to rename.'}</div>
      {done && <ChangeCard key={done.id} card={{ ...done, lines: [] }} open />}
      <Problem text={problem ?? action.problem} />
    </div>
  );
}
