import { Clipboard } from '@jupyterlab/apputils';
import React, { useEffect, useRef } from 'react';

import { Button } from './controls';
import { useObservable } from './observable';
import { useServices } from './services';

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const { languages, workbench } = useServices();
  const { notebookName } = useObservable(workbench.screen);
  const node = useRef<HTMLElement>(null);

  useEffect(() => {
    let current = true;
    const highlighted = document.createElement('span');
    const known = language ? languages?.findBest(language, false) : null;
    node.current?.replaceChildren(code);
    if (languages && known) {
      void languages
        .highlight(code, known, highlighted)
        .then(() => current && node.current?.replaceChildren(highlighted));
    }
    return () => {
      current = false;
    };
  }, [code, language, languages]);

  return (
    <div className="ml-code">
      <pre>
        <code ref={node} />
      </pre>
      <div className="ml-row">
        <Button look="link" onClick={() => Clipboard.copyToSystem(code)}>
          Copy
        </Button>
        <Button
          look="link"
          className="ml-button ml-link ml-ellipsis"
          disabled={!notebookName}
          title={notebookName ? 'Add it below the active cell' : 'Open a notebook first'}
          onClick={() => workbench.insertCell(code)}
        >
          Insert as cell{notebookName && ` in ${notebookName}`}
        </Button>
      </div>
    </div>
  );
}
