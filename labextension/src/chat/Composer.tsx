import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';

import type { Scope } from '../api/generated';
import { Button } from '../shared/controls';
import { focusInput } from '../shared/focus';
import { count } from '../shared/format';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { getAttachments } from '../workbench/target';
import { Attachments, useMentions } from './Attachments';
import { Dictation } from './Dictation';
import { SCOPE_LABELS, scopeOnScreen } from './scopes';
import { isAnswering, type ScopeKind } from './store';

const ALWAYS_OFFERED: ScopeKind[] = ['vault', 'folder', 'note'];

export function Composer({ onSend }: { onSend: () => void }) {
  const { chat, workbench, listed: listedFiles } = useServices();
  const state = useObservable(chat.state);
  const draft = useObservable(chat.draft);
  const screen = useObservable(workbench.screen);
  const listed = useObservable(listedFiles);
  const mentions = useMentions();
  const scope = state.scope ?? scopeOnScreen(state.kind, screen, listed);
  const canSend = !isAnswering(state) && scope !== null && draft.trim() !== '';
  const kinds = (Object.keys(SCOPE_LABELS) as ScopeKind[]).filter(
    kind =>
      kind === state.kind || ALWAYS_OFFERED.includes(kind) || scopeOnScreen(kind, screen, listed),
  );

  const send = (event: React.SyntheticEvent) => {
    event.preventDefault();
    if (canSend) {
      onSend();
      // In This note, the active cell and the selection go along unasked.
      const onScreen = scope.path === screen.note ? getAttachments(workbench.getTarget()) : [];
      void chat.send(draft.trim(), scope, [...onScreen, ...chat.attachments.get()]);
      chat.attachments.set([]);
      chat.draft.set('');
      focusInput(event.currentTarget);
    }
  };
  const stop = (event: React.MouseEvent) => {
    focusInput(event.currentTarget);
    void chat.stop();
  };

  return (
    <form className="ml-composer" onSubmit={send}>
      {mentions.menu}
      <Attachments />
      <textarea
        aria-label="Message"
        placeholder="Ask about your work. @ attaches."
        data-autofocus
        value={draft}
        onChange={event => chat.draft.set(event.target.value)}
        onKeyDown={event => {
          // Enter also confirms a word in a Chinese or Japanese input method.
          if (event.nativeEvent.isComposing || mentions.takes(event)) {
            return;
          }
          if (event.key === 'Enter' && !event.shiftKey) {
            send(event);
          }
        }}
      />
      <div className="ml-row">
        <select
          aria-label="Scope"
          value={state.kind}
          onChange={event => chat.startNew({ kind: event.target.value as ScopeKind })}
        >
          {kinds.map(kind => (
            <option key={kind} value={kind}>
              {SCOPE_LABELS[kind]}
            </option>
          ))}
        </select>
        <span className="ml-quiet ml-ellipsis ml-grow" title={scope?.path}>
          {scope ? nameOf(scope) : `Open a ${state.kind} first`}
        </span>
        <Dictation />
        {isAnswering(state) ? (
          <Button key="stop" onClick={stop}>
            Stop
          </Button>
        ) : (
          <Button key="send" look="primary" type="submit" disabled={!canSend}>
            Send
          </Button>
        )}
      </div>
    </form>
  );
}

function nameOf({ path, listed }: Scope): string {
  return path || listed.length === 0 ? PathExt.basename(path) : count(listed.length, 'note');
}
