import React from 'react';

import { messageOf } from '../api/client';
import type { MemoryStatus, SyncReport, WithheldPage } from '../api/generated';
import { useSettings } from '../settings/choices';
import { Switch } from '../settings/fields';
import { confirmed } from '../shared/confirmed';
import { Button, Hint, Problem } from '../shared/controls';
import { count } from '../shared/format';
import { useAction } from '../shared/hooks';
import { Observable, useObservable } from '../shared/observable';
import { useServices } from '../shared/services';

interface Pass {
  stop?: () => void;
  news?: string;
  problem?: string;
}

/** A pass goes on while the user looks at another view. */
const pass = new Observable<Pass>({});

export function WikiSettings({ status }: { status: MemoryStatus }) {
  const { client, workbench } = useServices();
  const { settings, setup } = useSettings();
  const action = useAction();
  const { stop, news, problem } = useObservable(pass);
  const seed = async () => {
    const { paths, characters, route } = await client.call('seeding', {});
    const body = `This sends ${count(characters, 'character')} from ${count(paths.length, 'note')} to ${route.label}${route.on_this_computer ? ', on this computer' : ''}. Locked notes are left out.`;
    if (paths.length === 0) {
      pass.set({ news: 'Every note has been read already.' });
    } else if (await confirmed('Seed the wiki from the vault?', body, { ok: 'Seed' })) {
      await follow(signal => client.stream('seed_wiki', { paths }, signal));
    }
  };

  return (
    <>
      <Switch
        name="wiki_sync"
        label="Distil captures into the wiki"
        hint="Every 30 minutes, new captures go to the model, which writes in wiki/ without asking."
      />
      <div className="ml-beneath">
        {settings.wiki_sync && !settings.captures && <Hint>It needs captures to be on.</Hint>}
        {!status.wiki_is_ours && <Adoption />}
        <div className="ml-row ml-wrap">
          {status.pages > 0 && (
            <Button onClick={() => workbench.open({ path: 'wiki/index.md' })}>
              Open {count(status.pages, 'page')}
            </Button>
          )}
          {stop && <Button onClick={stop}>Stop</Button>}
          {!stop && setup.chat && status.wiki_is_ours && (
            <>
              {settings.wiki_sync && (
                <Button onClick={() => follow(signal => client.stream('sync_wiki', {}, signal))}>
                  Sync now
                </Button>
              )}
              <Button disabled={action.busy} onClick={() => action.run(seed)}>
                Seed from the vault…
              </Button>
            </>
          )}
        </div>
        <div role="status">{news && <Hint>{news}</Hint>}</div>
        <Problem text={action.problem ?? problem} />
        {status.withheld.map(page => (
          <Withheld key={page.path} page={page} />
        ))}
      </div>
    </>
  );
}

function Adoption() {
  const { client } = useServices();
  const action = useAction();
  const adopt = async () => {
    const body =
      'Mindlake will add pages, index.md, log.md and SCHEMA.md there, and add to your pages where the titles match. Every change is in the journal, and can be undone.';
    if (await confirmed('Keep the wiki in your wiki/ folder?', body, { ok: 'Allow' })) {
      await client.call('adopt_wiki', {});
    }
  };
  return (
    <>
      <Hint>This vault has a wiki/ folder of its own, which Mindlake leaves alone.</Hint>
      <Button onClick={() => action.run(adopt)}>Keep the wiki there…</Button>
      <Problem text={action.problem} />
    </>
  );
}

function Withheld({ page: { path, sources } }: { page: WithheldPage }) {
  const { client, workbench } = useServices();
  const action = useAction();
  return (
    <section className="ml-card ml-attention" aria-label={`Withheld: ${path}`}>
      <strong>{path}</strong>
      <Hint>
        It is withheld from the assistant, as it draws on what is now locked or gone:{' '}
        {sources.join(', ')}. Remove what should stay private, save it, and release it.
      </Hint>
      <div className="ml-row">
        <Button onClick={() => workbench.open({ path, line: 1 })}>Review</Button>
        <Button onClick={() => action.run(() => client.call('release_page', { page: path }))}>
          Release
        </Button>
      </div>
      <Problem text={action.problem} />
    </section>
  );
}

async function follow(start: (signal: AbortSignal) => AsyncIterable<SyncReport>): Promise<void> {
  const controller = new AbortController();
  const stop = () => controller.abort();
  let news = 'Starting…';
  pass.set({ stop, news });
  try {
    for await (const report of start(controller.signal)) {
      news = describe(report);
      pass.set({ stop, news });
    }
    pass.set({ news });
  } catch (error) {
    const stopped = { news: 'Stopped. The next pass goes on from there.' };
    pass.set(controller.signal.aborted ? stopped : { problem: messageOf(error) });
  }
}

function describe({ done, total, entries, pages }: SyncReport): string {
  if (done < total) {
    return `Reading ${(done + 1).toLocaleString()} of ${total.toLocaleString()}…`;
  }
  return entries
    ? `Added ${count(entries, 'line')} to ${count(pages.length, 'page')}.`
    : 'Nothing new was found to write down.';
}
