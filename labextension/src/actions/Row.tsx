import React from 'react';

import type { Proposal } from '../api/generated';
import { Diff } from '../changes/Diff';
import { Checkbox } from '../shared/controls';

interface Props {
  proposal: Proposal;
  ticked: boolean;
  onTick: (ticked: boolean) => void;
}

/** One row of a sheet of proposals. */
export function Row({ proposal: { label, detail, diff }, ticked, onTick }: Props) {
  return (
    <>
      <Checkbox label={label} hint={detail} checked={ticked} onChange={onTick} />
      {diff && <Diff diff={diff} />}
    </>
  );
}
