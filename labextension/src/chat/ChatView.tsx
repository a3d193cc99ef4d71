import React, { useLayoutEffect, useRef } from 'react';

import { Checkbox, Hint } from '../shared/controls';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { Composer } from './Composer';
import { ExchangeView } from './ExchangeView';
import { isAnswering } from './store';

const NEAR_THE_END_PX = 60;

export function ChatView() {
  const { chat } = useServices();
  const state = useObservable(chat.state);
  const log = useRef<HTMLDivElement>(null);
  const atTheEnd = useRef(true);

  useLayoutEffect(() => {
    if (atTheEnd.current) {
      log.current?.scrollTo(0, log.current.scrollHeight);
    }
  }, [state]);

  return (
    <>
      <div
        ref={log}
        className="ml-scroll ml-log"
        role="log"
        aria-label="Conversation"
        aria-busy={isAnswering(state)}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          atTheEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
        }}
      >
        {state.exchanges.length === 0 && (
          <div className="ml-empty">
            <strong>Ask your notebooks</strong>
            <Hint>Answers come from your cells, outputs and notes, and link back to them.</Hint>
            <Checkbox
              label="Temporary: do not save this chat"
              checked={state.temporary}
              onChange={temporary => chat.state.set({ ...state, temporary })}
            />
          </div>
        )}
        {state.exchanges.map((exchange, index) => (
          <ExchangeView
            key={`${state.id} ${index}`}
            exchange={exchange}
            isLast={index === state.exchanges.length - 1}
          />
        ))}
      </div>
      <Composer onSend={() => (atTheEnd.current = true)} />
    </>
  );
}
