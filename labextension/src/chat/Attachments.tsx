import { PathExt } from '@jupyterlab/coreutils';
import React, { useEffect, useState } from 'react';

import type { Attachment } from '../api/generated';
import { focusInput } from '../shared/focus';
import { useCall } from '../shared/hooks';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { getAttachments } from '../workbench/target';
import { variablesOf } from '../workbench/variables';

const MENTION = /(?<!\S)@(\S*)$/;

export function labelOf({ kind, path, cell, text }: Attachment): string {
  if (kind === 'variable') {
    return text.split('\n')[0];
  }
  return kind === 'cell'
    ? `Cell ${cell} of ${PathExt.basename(path)}`
    : path + (kind === 'folder' ? '/' : '');
}

export function Attachments() {
  const { chat } = useServices();
  const attachments = useObservable(chat.attachments);
  return attachments.map(attachment => (
    <button
      key={labelOf(attachment)}
      type="button"
      className="ml-attachment ml-ellipsis"
      aria-label={`Remove ${labelOf(attachment)}`}
      onClick={() => chat.attachments.set(attachments.filter(other => other !== attachment))}
    >
      ✕ {labelOf(attachment)}
    </button>
  ));
}

/** The menu that an `@` at the end of the draft opens, and the keys that it takes. */
export function useMentions() {
  const { chat, workbench } = useServices();
  const draft = useObservable(chat.draft);
  const [dismissedAt, setDismissedAt] = useState<string>();
  const [position, setPosition] = useState(0);
  const [variables, setVariables] = useState<Attachment[]>([]);
  const typed = draft === dismissedAt ? undefined : MENTION.exec(draft)?.[1];
  const isOpen = typed !== undefined;
  const { value: names = [] } = useCall('names', isOpen ? { containing: typed } : null, {
    delayMs: 80,
  });

  useEffect(() => {
    const { note } = workbench.screen.get();
    if (isOpen && note) {
      void variablesOf(workbench.notebook, note).then(setVariables);
    }
    return () => setVariables([]);
  }, [isOpen, workbench]);

  const files = names.map((name): Attachment => {
    const kind = name.endsWith('/') ? 'folder' : 'note';
    return { kind, path: name.replace(/\/$/, ''), cell: null, text: '' };
  });
  const cells = isOpen
    ? getAttachments(workbench.getTarget()).filter(each => each.kind === 'cell')
    : [];
  const options = [...cells, ...variables, ...files]
    .filter(option => isOpen && labelOf(option).toLowerCase().includes(typed.toLowerCase()))
    .slice(0, 12);
  const active = options.length > 0 ? position % options.length : 0;

  const choose = (option: Attachment) => {
    chat.attach(option);
    chat.draft.set(draft.replace(MENTION, ''));
    setPosition(0);
  };
  const takes = (event: React.KeyboardEvent): boolean => {
    const act = {
      ArrowDown: () => setPosition(active + 1),
      ArrowUp: () => setPosition(active + options.length - 1),
      Enter: () => choose(options[active]),
      Escape: () => setDismissedAt(draft),
    }[event.key];
    if (act && options.length > 0) {
      event.preventDefault();
      event.stopPropagation();
      act();
    }
    return event.isDefaultPrevented();
  };

  const menu = options.length > 0 && (
    <div className="ml-mentions" role="group" aria-label="Attach" aria-live="polite">
      {options.map((option, index) => (
        <button
          key={labelOf(option)}
          type="button"
          className="ml-match ml-ellipsis"
          aria-current={index === active}
          onClick={event => {
            focusInput(event.currentTarget);
            choose(option);
          }}
        >
          {labelOf(option)}
        </button>
      ))}
    </div>
  );
  return { menu, takes };
}
