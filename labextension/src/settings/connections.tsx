import type React from 'react';

import type { Setup } from '../api/generated';
import { AgentCards } from './AgentCards';
import type { ConnectionKind } from './choices';
import { LocalCards } from './LocalCards';
import { ProviderCards } from './ProviderCards';

export interface Connection {
  kind: ConnectionKind;
  tile: string;
  title: string;
  pitch: string;
  Cards: React.ComponentType;
}

const CONNECTIONS: Connection[] = [
  {
    kind: 'agent',
    tile: 'CLI Agents',
    title: 'Your AI subscription',
    pitch: 'Claude Code, Codex, Gemini CLI and others, with the sign-in you already have.',
    Cards: AgentCards,
  },
  {
    kind: 'api',
    tile: 'API',
    title: 'Your own API key',
    pitch: 'Anthropic, OpenAI, Gemini and five more, or any compatible endpoint.',
    Cards: ProviderCards,
  },
  {
    kind: 'local',
    tile: 'Local',
    title: 'On this computer',
    pitch: 'No key and no account. Your notes never leave this computer.',
    Cards: LocalCards,
  },
];

export function connectionsFor(setup: Setup): Connection[] {
  return CONNECTIONS.filter(({ kind }) => !(setup.local_only && kind === 'agent'));
}
