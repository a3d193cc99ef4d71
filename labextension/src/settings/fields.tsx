/** Controls that each save one setting as soon as it changes. */
import React, { useState } from 'react';

import type { Settings } from '../api/generated';
import { Checkbox, Field, Problem } from '../shared/controls';
import { useAction } from '../shared/hooks';
import { useSettings } from './choices';

type NameOf<Value> = {
  [K in keyof Settings]: Settings[K] extends Value ? K : never;
}[keyof Settings];

const LOCKED = 'Set by the operator.';

export function Switch(props: { name: NameOf<boolean>; label: string; hint?: string }) {
  const { name, label, hint } = props;
  const { settings, save, isLocked } = useSettings();
  const action = useAction();
  return (
    <>
      <Checkbox
        label={label}
        hint={isLocked(name) ? LOCKED : hint}
        checked={settings[name]}
        disabled={isLocked(name)}
        onChange={checked => action.run(() => save({ [name]: checked }))}
      />
      <Problem text={action.problem} />
    </>
  );
}

interface TextProps {
  name: NameOf<string | number>;
  label: string;
  multiline?: boolean;
}

export function TextSetting({ name, label, multiline }: TextProps) {
  const { settings, save, isLocked } = useSettings();
  const action = useAction();
  const [typed, setTyped] = useState<string>();
  const Input = multiline ? 'textarea' : 'input';
  const isNumber = typeof settings[name] === 'number';
  const commit = async () => {
    // A field left empty is not a zero: it goes back to what is saved.
    if (!isNumber || typed) {
      await save({ [name]: isNumber ? Number(typed) : typed });
    }
    setTyped(undefined);
  };
  return (
    <>
      <Field label={label}>
        <Input
          type={isNumber ? 'number' : undefined}
          value={typed ?? settings[name]}
          disabled={isLocked(name)}
          onChange={event => setTyped(event.target.value)}
          onBlur={() => typed !== undefined && action.run(commit)}
        />
      </Field>
      <Problem text={action.problem} />
    </>
  );
}

export function AutonomySetting() {
  const { settings, save, isLocked } = useSettings();
  const action = useAction();
  const choose = (autonomy: Settings['autonomy']) => action.run(() => save({ autonomy }));
  return (
    <>
      <Field label="Autonomy">
        <select
          value={settings.autonomy}
          disabled={isLocked('autonomy')}
          onChange={event => choose(event.target.value as Settings['autonomy'])}
        >
          <option value="read-only">Read-only: never change files</option>
          <option value="confirm">Confirm: ask before each change</option>
          <option value="autonomous">Autonomous: ask only if work would be lost</option>
        </select>
      </Field>
      <Problem text={action.problem} />
    </>
  );
}

export function WeightBitsSetting() {
  const { settings, save, isLocked } = useSettings();
  const action = useAction();
  const choose = (bits: string) =>
    action.run(() => save({ weight_bits: (Number(bits) || null) as Settings['weight_bits'] }));
  return (
    <>
      <Field label="Weights">
        <select
          value={settings.weight_bits ?? ''}
          disabled={isLocked('weight_bits')}
          onChange={event => choose(event.target.value)}
        >
          <option value="">Automatic: eight bits if memory is ample</option>
          <option value="4">Four bits: less memory, writes faster</option>
          <option value="8">Eight bits: more exact, reads faster</option>
        </select>
      </Field>
      <Problem text={action.problem} />
    </>
  );
}
