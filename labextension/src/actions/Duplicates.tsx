import React, { useState } from 'react';

import type { CopyGroup } from '../api/generated';
import { Button } from '../shared/controls';
import { count } from '../shared/format';
import { useServices } from '../shared/services';

const GROUPS_AT_A_TIME = 50;

export function Duplicates({ groups }: { groups: CopyGroup[] }) {
  const { workbench } = useServices();
  const [shown, setShown] = useState(GROUPS_AT_A_TIME);
  const link = (path: string) => (
    <Button look="link" onClick={() => workbench.open({ path })}>
      {path}
    </Button>
  );
  return (
    <ul className="ml-list" aria-label="Duplicates">
      {groups.slice(0, shown).map(({ original, copies }) => (
        <li key={original}>
          <strong>{link(original)}</strong>
          {copies.map(({ path, difference }) => (
            <div key={path} className="ml-copy">
              {link(path)}
              <div className="ml-quiet">{difference}</div>
            </div>
          ))}
        </li>
      ))}
      {shown < groups.length && (
        <li>
          <Button onClick={() => setShown(shown + GROUPS_AT_A_TIME)}>
            Show more of {count(groups.length, 'group')}
          </Button>
        </li>
      )}
    </ul>
  );
}
