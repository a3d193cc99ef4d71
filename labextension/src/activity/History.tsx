import { PathExt } from '@jupyterlab/coreutils';
import React, { useState } from 'react';

import type { Version } from '../api/generated';
import { Diff } from '../changes/Diff';
import { requireApplied } from '../changes/Status';
import { Button, Hint, Problem } from '../shared/controls';
import { when } from '../shared/format';
import { useAction, useCall } from '../shared/hooks';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';

export function History({ path }: { path: string }) {
  const { value: versions } = useCall('versions', { path }, { topic: 'journal' });
  return versions?.length ? (
    <section>
      <h3>Earlier versions of {PathExt.basename(path)}</h3>
      {versions.map(version => (
        <EarlierVersion key={version.id} path={path} version={version} />
      ))}
    </section>
  ) : null;
}

function EarlierVersion({ path, version }: { path: string; version: Version }) {
  const { client, workbench } = useServices();
  const [isOpen, setIsOpen] = useState(false);
  const which = { path, version: version.id };
  const options = {
    topic: 'journal',
    version: useObservable(workbench.edits),
    delayMs: 200,
  } as const;
  const comparison = useCall('compare', isOpen ? which : null, options);
  const action = useAction();
  const restore = async () =>
    requireApplied(await client.call('restore', { ...which, shown_diff: comparison.value }));

  return (
    <details className="ml-card" onToggle={event => setIsOpen(event.currentTarget.open)}>
      <summary>
        {when(version.time)} <span className="ml-quiet">before “{version.summary}”</span>
      </summary>
      {comparison.value === '' && <Hint>It is the same as now.</Hint>}
      {comparison.value && <Diff diff={comparison.value} />}
      <Problem text={comparison.problem ?? action.problem} />
      <Button
        shiftsRows
        disabled={action.busy || comparison.value === undefined}
        onClick={() => action.run(restore)}
      >
        Restore
      </Button>
    </details>
  );
}
