import { createContext, useContext } from 'react';

import type { Settings, Setup } from '../api/generated';
import { useServices } from '../shared/services';

export type ConnectionKind = 'agent' | 'api' | 'local';

export interface Choices {
  setup: Setup;
  /** What else to save when a connection is put in use. */
  alongWithUse: Partial<Settings>;
}

export const ChoicesContext = createContext<Choices | null>(null);

export function kindOf(model: string): ConnectionKind {
  return model.startsWith('agent:') ? 'agent' : model.startsWith('local:') ? 'local' : 'api';
}

export function useSettings() {
  const { client } = useServices();
  const { setup, alongWithUse } = useContext(ChoicesContext)!;
  const save = (changes: Partial<Settings>) => client.call('configure', { changes });
  return {
    setup,
    settings: setup.settings,
    alongWithUse,
    save,
    isLocked: (name: keyof Settings) => setup.locked.includes(name),
    putInUse: (model: string, more: Partial<Settings> = {}) =>
      save({ ...alongWithUse, ...more, ai: true, model }),
  };
}
