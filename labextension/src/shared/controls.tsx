import type { LabIcon } from '@jupyterlab/ui-components';
import React from 'react';

import { blockRepeatClick } from './clicks';

interface RowShifting {
  /** A click removes or moves rows, so that a repeated click would hit another one. */
  shiftsRows?: boolean;
}

type ButtonProps = React.ButtonHTMLAttributes<HTMLButtonElement> &
  RowShifting & { look?: 'primary' | 'warn' | 'plain' | 'link' };

export function Button({ look = 'plain', type = 'button', shiftsRows, ...rest }: ButtonProps) {
  const onClickCapture = shiftsRows ? blockRepeatClick : undefined;
  return (
    <button
      type={type}
      className={`ml-button ml-${look}`}
      onClickCapture={onClickCapture}
      {...rest}
    />
  );
}

type IconButtonProps = RowShifting & { icon: LabIcon; label: string; onClick: () => void };

export function IconButton({ icon, label, onClick, shiftsRows }: IconButtonProps) {
  return (
    <button
      type="button"
      className="ml-icon"
      title={label}
      aria-label={label}
      onClick={onClick}
      onClickCapture={shiftsRows ? blockRepeatClick : undefined}
    >
      <icon.react tag="span" />
    </button>
  );
}

/** Enter in one of its fields presses its submit button, if that is enabled. */
export function Form({ onSubmit, ...rest }: React.FormHTMLAttributes<HTMLFormElement>) {
  return (
    <form
      {...rest}
      onSubmit={event => {
        event.preventDefault();
        onSubmit?.(event);
      }}
    />
  );
}

export function Problem({ text, children }: { text?: string; children?: React.ReactNode }) {
  return text ? (
    <div className="ml-problem" role="alert">
      {text} {children}
    </div>
  ) : null;
}

/** Until a call has answered, that it is under way. If it has failed, why. */
export function Pending({ value, problem }: { value: unknown; problem?: string }) {
  return value === undefined && !problem ? (
    <p className="ml-hint ml-pending">Loading…</p>
  ) : (
    <Problem text={problem} />
  );
}

export function Hint({ children }: { children: React.ReactNode }) {
  return <p className="ml-hint">{children}</p>;
}

export function Field({ label, children }: { label: string; children: React.ReactNode }) {
  return (
    <label className="ml-field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface CheckboxProps {
  label: React.ReactNode;
  hint?: string;
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ label, hint, checked, disabled, onChange }: CheckboxProps) {
  return (
    <label className="ml-checkbox">
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={event => onChange(event.target.checked)}
      />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}
