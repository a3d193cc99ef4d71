import { PathExt } from '@jupyterlab/coreutils';
import { closeIcon } from '@jupyterlab/ui-components';
import React from 'react';

import type { ChatSummary } from '../api/generated';
import { IconButton } from '../shared/controls';
import { count } from '../shared/format';

export const PREFIXES: Record<string, string> = {
  note: 'Note',
  folder: 'Folder',
  task: 'Task',
  calendar: 'Calendar',
  canvas: 'Canvas',
  list: 'List',
};

/** The number of the user's messages at which each step of the length bar fills. */
const LENGTH_STEPS = [1, 2, 3, 5, 8];

interface RowProps {
  summary: ChatSummary;
  /** Undefined unless chats are being selected. */
  ticked?: boolean;
  onTick: (ticked: boolean) => void;
  onOpen: () => void;
  onDelete: () => void;
}

export function ChatRow({ summary, ticked, onTick, onOpen, onDelete }: RowProps) {
  const { kind, title, reply, notes, questions, answers, ended_without_reply } = summary;
  const length =
    count(questions, 'message') + (ended_without_reply ? ', ended without a reply' : '');
  return (
    <div className="ml-row ml-chat-row">
      {ticked !== undefined && (
        <input
          type="checkbox"
          aria-label={`Select ${title}`}
          checked={ticked}
          onChange={event => onTick(event.target.checked)}
        />
      )}
      <button type="button" className="ml-match" onClick={onOpen}>
        <span className="ml-ellipsis">
          {PREFIXES[kind] && <span className="ml-quiet">{PREFIXES[kind]}: </span>}
          {title}
        </span>
        <span className="ml-quiet ml-ellipsis">{reply}</span>
        <span className="ml-row ml-quiet">
          <span
            className="ml-length"
            role="img"
            aria-label={length}
            title={length}
            data-unanswered={ended_without_reply}
          >
            {LENGTH_STEPS.map(step => (
              <i key={step} data-filled={answers > 0 && questions >= step} />
            ))}
          </span>
          <span className="ml-ellipsis">
            {notes.map(path => PathExt.basename(path)).join(', ')}
          </span>
        </span>
      </button>
      {ticked === undefined && (
        <IconButton shiftsRows icon={closeIcon} label={`Delete ${title}`} onClick={onDelete} />
      )}
    </div>
  );
}
