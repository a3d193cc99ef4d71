import React, { useState } from 'react';

import type { ModelCard, Shelf, Speed } from '../api/generated';
import { confirmed } from '../shared/confirmed';
import { Button, Field, Hint, Problem } from '../shared/controls';
import { gigabytes } from '../shared/format';
import { useAction, useCall } from '../shared/hooks';
import { useServices } from '../shared/services';
import { useSettings } from './choices';
import { ConnectionCard } from './ConnectionCard';
import { WeightBitsSetting } from './fields';

const DEVICES: Record<string, string> = { cpu: 'CPU', mps: 'Apple GPU', cuda: 'NVIDIA GPU' };

export function LocalCards() {
  const { settings } = useSettings();
  const { value: shelf, problem } = useCall(
    'models',
    {},
    { topic: 'models', version: settings.weight_bits },
  );
  if (!shelf) {
    return problem ? <Problem text={problem} /> : <Hint>Looking at this computer…</Hint>;
  }
  return (
    <>
      <ThisComputer shelf={shelf} />
      {shelf.computer.device && (
        <>
          {shelf.models.map(card => (
            <Model key={card.id} card={card} recommended={card.id === shelf.recommended} />
          ))}
          <OtherModel />
          <WeightBitsSetting />
        </>
      )}
    </>
  );
}

function ThisComputer({ shelf: { computer, free_disk, models, recommended } }: { shelf: Shelf }) {
  const best = models.find(card => card.id === recommended);
  return (
    <section className="ml-card" aria-label="This computer">
      <strong>This computer</strong>
      <Hint>
        {computer.chip} · {computer.device && `${DEVICES[computer.device] ?? computer.device} · `}
        {gigabytes(computer.memory)} of memory · {gigabytes(free_disk)} of free disk
      </Hint>
      {computer.device ? (
        <Hint>
          {best
            ? `For its memory and speed, the best is ${best.name}.`
            : 'None of these models fits.'}
        </Hint>
      ) : (
        <Hint>
          Local models need the <code>local</code> extra. Install it, then restart Jupyter.
        </Hint>
      )}
    </section>
  );
}

function useModelChooser() {
  const { client } = useServices();
  const { save, alongWithUse } = useSettings();
  return async (model: string) => {
    await save(alongWithUse);
    await client.drain('use_model', { model });
  };
}

function Model({ card, recommended }: { card: ModelCard; recommended: boolean }) {
  const { client } = useServices();
  const { settings } = useSettings();
  const choose = useModelChooser();
  const action = useAction();
  const measuring = useAction();
  const [speed, setSpeed] = useState<Speed>();
  const [showsLocation, setShowsLocation] = useState(false);
  const model = card.id;
  const inUse = settings.model === `local:${model}`;
  const isStopped = !card.location && (!!card.problem || card.partial_bytes > 0);

  const remove = async () => {
    const isDirectory = card.location === model;
    const size = gigabytes(Math.max(card.download_bytes, card.partial_bytes));
    const consequence = isDirectory
      ? 'This deletes its quantised copy. The folder itself is left as it is.'
      : `This deletes the files that Mindlake fetched (up to ${size}) and its quantised copy. ` +
        'Using the model again means downloading it again.';
    if (await confirmed(`Remove ${card.name}?`, consequence, { warn: 'Remove' })) {
      await client.call('remove_model', { model });
    }
  };

  return (
    <ConnectionCard
      name={card.name}
      status={inUse ? 'In use' : statusOf(card, recommended)}
      inUse={inUse}
      open={recommended || !!card.location || card.progress !== null || isStopped}
    >
      <Hint>
        {card.note}{' '}
        {card.words_per_second > 0 &&
          `Needs ${gigabytes(card.memory_bytes)} of memory at ${card.bits} bits. ` +
            `Expect about ${formatRate(card.words_per_second)} words a second.`}
      </Hint>
      {showsLocation && <Hint>{card.location}</Hint>}
      <div role="status">
        {measuring.busy && <Hint>Measuring. This can take a few minutes.</Hint>}
        {speed && !measuring.busy && (
          <Hint>
            Loads in {speed.load_seconds.toFixed(1)} s, reads {formatRate(speed.read)} tokens a
            second, and writes about {formatRate(speed.words_per_second)} words a second.
          </Hint>
        )}
      </div>
      <Problem text={card.problem || action.problem || measuring.problem} />
      {card.progress !== null ? (
        <div className="ml-row">
          <progress aria-label={`Downloading ${card.name}`} value={card.progress} />
          <span>{Math.floor(card.progress * 100)}%</span>
          <Button onClick={() => client.call('cancel_download', { model })}>Cancel</Button>
        </div>
      ) : (
        <div className="ml-row ml-wrap">
          {!(inUse && card.location) && (
            <Button
              look="primary"
              disabled={!card.fits || action.busy}
              onClick={() => action.run(() => choose(model))}
            >
              {card.location
                ? 'Use'
                : isStopped
                  ? 'Resume'
                  : `Download ${gigabytes(card.download_bytes)}`}
            </Button>
          )}
          {card.location && (
            <>
              <Button
                disabled={action.busy || measuring.busy}
                onClick={() =>
                  measuring.run(async () => setSpeed(await client.call('measure_model', { model })))
                }
              >
                Test speed
              </Button>
              <Button onClick={() => setShowsLocation(true)}>Show location</Button>
            </>
          )}
          {card.removable && <Button onClick={() => action.run(remove)}>Remove</Button>}
        </div>
      )}
    </ConnectionCard>
  );
}

function statusOf({ fits, location }: ModelCard, recommended: boolean): string | undefined {
  if (recommended) {
    return 'Recommended';
  }
  if (!fits) {
    return 'Too large';
  }
  return location ? 'Downloaded' : undefined;
}

function formatRate(rate: number): string {
  return rate.toFixed(rate < 3 ? 1 : 0);
}

function OtherModel() {
  const choose = useModelChooser();
  const action = useAction();
  const [model, setModel] = useState('');
  return (
    <ConnectionCard name="Another model">
      <Field label="Hugging Face id, or the full path of a folder">
        <input value={model} onChange={event => setModel(event.target.value)} />
      </Field>
      <Problem text={action.problem} />
      <Button
        disabled={!model.trim() || action.busy}
        onClick={() => action.run(() => choose(model))}
      >
        Download and use
      </Button>
    </ConnectionCard>
  );
}
