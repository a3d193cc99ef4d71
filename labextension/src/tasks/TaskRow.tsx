import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';

import type { Task } from '../api/generated';
import { requireApplied } from '../changes/Status';
import { blockRepeatClick } from '../shared/clicks';
import { Button, Problem } from '../shared/controls';
import { isoDay } from '../shared/format';
import { useAction, useCall, useIndexVersion } from '../shared/hooks';
import { useServices } from '../shared/services';

/** A due date as it is written, with any brackets around it. The badge shows it. */
const DUE = /[\s,]*[([]?(?:\b(?:due|by|deadline)\b|📅)[\s:([]*\d{4}[-/.]\d\d?[-/.]\d\d?[)\]]?/iu;

export function useTasks() {
  return useCall('tasks', {}, { topic: 'journal', version: useIndexVersion() });
}

export function keyOf({ place, text }: Task): string {
  return `${place.path} ${place.cell} ${place.line} ${text}`;
}

export function TaskRow({ task, canChat }: { task: Task; canChat: boolean }) {
  const { client, chat, view, workbench } = useServices();
  const action = useAction();
  const { place, text, due } = task;
  const quote = () => {
    chat.addToDraft(`> ${text} (${place.path})\n`);
    view.set('Chat');
  };
  const talk = () => {
    const scope = { kind: 'task' as const, path: place.path, listed: [] };
    chat.startNew({ kind: 'task', scope });
    chat.wantsToListen.set(true);
    quote();
  };
  const tick = async () => requireApplied(await client.call('tick', { task }));

  return (
    <li className="ml-task">
      <label className="ml-checkbox" onClickCapture={blockRepeatClick}>
        <input type="checkbox" checked={action.busy} onChange={() => action.run(tick)} />
        <span>{(due && text.replace(DUE, '')) || text}</span>
      </label>
      <div className="ml-row ml-wrap">
        {due && <span className={isOverdue(due) ? 'ml-badge ml-caution' : 'ml-badge'}>{due}</span>}
        <Button look="link" title={place.path} onClick={() => workbench.open(place)}>
          {PathExt.basename(place.path)}
        </Button>
      </div>
      {canChat && (
        <div className="ml-row ml-offers">
          <Button look="link" onClick={quote}>
            Send to chat
          </Button>
          <Button look="link" onClick={talk}>
            Talk about it
          </Button>
        </div>
      )}
      <Problem text={action.problem} />
    </li>
  );
}

function isOverdue(due: string): boolean {
  return due < isoDay(new Date());
}
