import React, { useEffect, useRef } from 'react';

import type { Place } from '../api/generated';
import { Snapshot } from '../memory/Snapshot';
import { Button, Hint, Pending } from '../shared/controls';
import { useCall } from '../shared/hooks';
import { Markdown } from '../shared/Markdown';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { CanvasPicture } from './CanvasPicture';

export type Previewed = Pick<Place, 'path'> & Partial<Place>;

export function PreviewView() {
  const { previewed, workbench } = useServices();
  const { note } = useObservable(workbench.screen);
  const place: Previewed | null = useObservable(previewed) ?? (note ? { path: note } : null);
  return place?.capture ? (
    <Snapshot key={place.capture} path={place.path} capture={place.capture} />
  ) : (
    <Present place={place} />
  );
}

function Present({ place }: { place: Previewed | null }) {
  const { workbench } = useServices();
  const { value, problem } = useCall(
    'preview',
    place && { path: place.path, cell: place.cell, line: place.line, page: place.page },
  );
  const node = useRef<HTMLDivElement>(null);

  useEffect(() => {
    node.current?.querySelector('[data-cited="true"]')?.scrollIntoView({ block: 'center' });
  }, [value]);

  return (
    <>
      {place && (
        <div className="ml-row ml-toolbar">
          <strong className="ml-grow ml-ellipsis" title={place.path}>
            {place.path}
          </strong>
          <Button onClick={() => workbench.open(place)}>Open</Button>
        </div>
      )}
      <div ref={node} className="ml-scroll">
        {!place && (
          <Hint>
            Preview a citation, or a file from the file browser's menu, without opening a tab.
          </Hint>
        )}
        {place && <Pending value={value} problem={problem} />}
        {value?.is_partial && <Hint>This is a part of it.</Hint>}
        {value?.canvas && <CanvasPicture canvas={value.canvas} />}
        {value?.blocks.map(({ text, is_markdown, is_output, is_cited }, index) => (
          <div key={index} className="ml-previewed" data-cited={is_cited}>
            {is_markdown ? (
              <Markdown text={text} />
            ) : (
              <pre className={is_output ? '' : 'ml-diff'}>{text}</pre>
            )}
          </div>
        ))}
      </div>
    </>
  );
}
