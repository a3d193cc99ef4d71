import { PathExt } from '@jupyterlab/coreutils';
import React, { useState } from 'react';

import type { Findings, Source } from '../api/generated';
import { Button, Checkbox, Form, Hint, Problem } from '../shared/controls';
import { useAction, useCall } from '../shared/hooks';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';

export function SourcesView() {
  const { note } = useObservable(useServices().workbench.screen);
  return (
    <div className="ml-scroll">
      {note ? (
        <NoteSources key={note} path={note} />
      ) : (
        <Hint>Open a note to find reading on its topic.</Hint>
      )}
    </div>
  );
}

function NoteSources({ path }: { path: string }) {
  const { client } = useServices();
  const finding = useAction();
  const keeping = useAction();
  const [words, setWords] = useState('');
  const [findings, setFindings] = useState<Findings>();
  const { value: kept = [], problem } = useCall('kept_sources', { path }, { topic: 'sources' });
  const keep = (sources: Source[]) =>
    keeping.run(() => client.call('keep_sources', { path, sources }));
  const find = async () => {
    for await (const latest of client.stream('find_sources', { path, words })) {
      setFindings(latest);
    }
  };
  const found = findings?.sources.filter(({ url }) => !kept.some(each => each.url === url)) ?? [];
  if (problem) {
    return <Problem text={problem} />;
  }

  return (
    <>
      <h3>Sources for {PathExt.basename(path)}</h3>
      <Form className="ml-row" onSubmit={() => finding.run(find)}>
        <input
          className="ml-grow"
          aria-label="Your own search words"
          placeholder="Words (optional)"
          value={words}
          onChange={event => setWords(event.target.value)}
        />
        <Button look="primary" disabled={finding.busy} type="submit">
          Find sources
        </Button>
      </Form>
      <div role="status">
        {findings?.searches.map(search => (
          <Hint key={search}>Sent to the web: “{search}”</Hint>
        ))}
        {finding.busy && <div className="ml-waiting" />}
        {!finding.busy && findings?.sources.length === 0 && <Hint>Nothing was found.</Hint>}
      </div>
      <Problem text={finding.problem ?? keeping.problem} />
      {findings?.failures.map(failure => (
        <p key={failure} className="ml-warning">
          {failure}
        </p>
      ))}
      {kept.length > 0 && <h3>Kept</h3>}
      {kept.map(source => (
        <SourceCard key={source.url} source={source}>
          <Checkbox
            label="The chat may read it"
            checked={source.ticked}
            onChange={ticked =>
              keep(kept.map(each => (each === source ? { ...each, ticked } : each)))
            }
          />
          <Button onClick={() => keep(kept.filter(each => each !== source))}>Remove</Button>
        </SourceCard>
      ))}
      {kept.length > 0 && found.length > 0 && <h3>Found</h3>}
      {found.map(source => (
        <SourceCard key={source.url} source={source}>
          <Button onClick={() => keep([...kept, source])}>Keep</Button>
        </SourceCard>
      ))}
    </>
  );
}

function SourceCard({ source, children }: { source: Source; children: React.ReactNode }) {
  return (
    <section className="ml-card" aria-label={source.title}>
      <a href={source.url} target="_blank" rel="noopener noreferrer">
        {source.title || source.url}
      </a>
      <div className="ml-quiet ml-ellipsis">{source.url}</div>
      {source.why && <Hint>{source.why}</Hint>}
      {children}
    </section>
  );
}
