import React from 'react';

interface CardProps {
  name: string;
  status?: string;
  inUse?: boolean;
  /** Whether it starts unfolded. One that is in use always does. */
  open?: boolean;
  children: React.ReactNode;
}

export function ConnectionCard({ name, status, inUse, open, children }: CardProps) {
  return (
    <details
      className={inUse ? 'ml-card ml-attention' : 'ml-card'}
      open={inUse || open}
      aria-label={name}
    >
      <summary>
        <strong>{name}</strong> {status && <span className="ml-badge">{status}</span>}
      </summary>
      {children}
    </details>
  );
}
