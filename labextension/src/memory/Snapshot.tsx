import React, { useEffect, useRef } from 'react';

import type { Recalled } from '../api/generated';
import { Button, Hint, Pending } from '../shared/controls';
import { sentence, when } from '../shared/format';
import { useCall } from '../shared/hooks';
import { spotOf } from '../shared/PlaceLink';
import { useServices } from '../shared/services';

/** What one save changed, with the cited capture marked. */
export function Snapshot({ path, capture }: { path: string; capture: number }) {
  const { workbench } = useServices();
  const { value, problem } = useCall('snapshot', { capture }, { topic: 'memory' });
  const cited = value?.find(each => each.capture.place.capture === capture)?.capture.place;
  const node = useRef<HTMLDivElement>(null);

  useEffect(() => {
    node.current?.querySelector('[data-cited="true"]')?.scrollIntoView({ block: 'nearest' });
  }, [cited?.capture]);

  return (
    <>
      <div className="ml-row ml-toolbar">
        <strong className="ml-grow ml-ellipsis" title={cited?.path ?? path}>
          {cited?.path ?? path}
        </strong>
        <Button onClick={() => workbench.open({ ...(cited ?? { path }), capture: null })}>
          Open as it is now
        </Button>
      </div>
      <div ref={node} className="ml-scroll">
        <Pending value={value} problem={problem} />
        {cited?.time && <Hint>Snapshot of the save at {when(cited.time)}</Hint>}
        {value?.map(each => (
          <Change key={each.capture.place.capture} change={each} cited={capture} />
        ))}
      </div>
    </>
  );
}

function Change({ change: { capture, deed }, cited }: { change: Recalled; cited: number }) {
  const { place, source, output, earlier_output } = capture;
  const outputs = [
    ['Output before', earlier_output],
    [earlier_output ? 'Output after' : 'Output', output],
  ];
  return (
    <div className="ml-previewed ml-snapshot" data-cited={place.capture === cited}>
      <div className="ml-quiet">{[sentence(spotOf(place)), deed].filter(Boolean).join(' · ')}</div>
      {source && <pre className="ml-diff">{source}</pre>}
      {outputs.map(
        ([label, text]) =>
          text && (
            <React.Fragment key={label}>
              <div className="ml-quiet">{label}</div>
              <pre>{text}</pre>
            </React.Fragment>
          ),
      )}
    </div>
  );
}
