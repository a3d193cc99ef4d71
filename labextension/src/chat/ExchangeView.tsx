import { Clipboard } from '@jupyterlab/apputils';
import React, { memo } from 'react';

import type {
  Answer,
  Exchange,
  PlanEvent,
  StepEvent,
  TextEvent,
  TurnEvent,
} from '../api/generated';
import { ChangeCard } from '../changes/ChangeCard';
import { Button, Problem } from '../shared/controls';
import { focusInput } from '../shared/focus';
import { count } from '../shared/format';
import { Markdown } from '../shared/Markdown';
import { PlaceLink } from '../shared/PlaceLink';
import { useServices } from '../shared/services';
import { hasEnded } from './store';

type Piece = TextEvent | StepEvent | PlanEvent;

interface ExchangeProps {
  exchange: Exchange;
  isLast: boolean;
}

export const ExchangeView = memo(function ExchangeView({ exchange, isLast }: ExchangeProps) {
  const { chat } = useServices();
  const ended = hasEnded(exchange);
  const last = exchange.events.at(-1);
  const answer = last?.type === 'done' ? last.answer : undefined;
  const pieces = piecesOf(exchange.events);
  const isQuiet = !last || (last.type === 'step' && last.state !== 'running');
  const retry = (event: React.MouseEvent) => {
    focusInput(event.currentTarget);
    void chat.retry();
  };

  return (
    <article className="ml-exchange">
      <div className="ml-question">{exchange.question}</div>
      {pieces.map((piece, index) =>
        piece.type === 'text' ? (
          <Markdown key={index} text={piece.text} citations={answer?.citations} />
        ) : piece.type === 'step' ? (
          <Step key={index} step={piece} abandoned={ended} />
        ) : (
          <ChangeCard key={index} card={piece.card} expired={ended} />
        ),
      )}
      {isQuiet && <div className="ml-waiting" role="status" aria-label="Waiting for the model" />}
      {answer && <Footer answer={answer} />}
      {last?.type === 'error' && (
        <Problem text={last.message}>{isLast && <Button onClick={retry}>Retry</Button>}</Problem>
      )}
    </article>
  );
});

function Step({ step, abandoned }: { step: StepEvent; abandoned: boolean }) {
  const state = abandoned && step.state === 'running' ? 'failed' : step.state;
  const label = (
    <span className="ml-ellipsis">{step.label + (state === 'running' ? '…' : '')}</span>
  );
  return step.detail ? (
    <details>
      <summary className={`ml-step ml-${state}`}>{label}</summary>
      <div className="ml-detail">{step.detail}</div>
    </details>
  ) : (
    <div className={`ml-step ml-${state}`} title={step.label}>
      {label}
    </div>
  );
}

function Footer({ answer: { citations, stopped, text, usage } }: { answer: Answer }) {
  const tokens = usage.input_tokens + usage.output_tokens;
  return (
    <>
      {Object.entries(citations).map(([number, place]) => (
        <PlaceLink key={number} number={Number(number)} place={place} />
      ))}
      <div className="ml-row ml-quiet">
        {text && (
          <Button look="link" onClick={() => Clipboard.copyToSystem(text)}>
            Copy answer
          </Button>
        )}
        {stopped && <span>Stopped</span>}
        {tokens > 0 && (
          <span
            title={`${usage.input_tokens} in (${usage.cached_tokens} cached), ${usage.output_tokens} out`}
          >
            {count(tokens, 'token')}
          </span>
        )}
      </div>
    </>
  );
}

/** Runs of text are joined, and each step and card stays where it began, in its latest state. */
function piecesOf(events: TurnEvent[]): Piece[] {
  const pieces = new Map<string, Piece>();
  let textKey = '';
  for (const event of events) {
    if (event.type === 'text') {
      textKey ||= `text ${pieces.size}`;
      const before = (pieces.get(textKey) as TextEvent | undefined)?.text ?? '';
      pieces.set(textKey, { ...event, text: before + event.text });
    } else if (event.type === 'step' || event.type === 'plan') {
      textKey = '';
      pieces.set(event.type === 'step' ? `step ${event.id}` : event.card.id, event);
    }
  }
  return [...pieces.values()];
}
