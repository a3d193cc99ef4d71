import type { Scope } from '../api/generated';
import type { Screen } from '../workbench/workbench';
import type { ScopeKind } from './store';

export const SCOPE_LABELS: Record<ScopeKind, string> = {
  vault: 'Whole vault',
  folder: 'This folder',
  note: 'This note',
  canvas: 'This canvas',
  list: 'This list',
  task: 'This task',
  calendar: 'This day',
};

/** Null when nothing of that kind is on screen. `listed` is the files of the last list shown. */
export function scopeOnScreen(kind: ScopeKind, screen: Screen, listed: string[]): Scope | null {
  const canvas = screen.note?.toLowerCase().endsWith('.canvas') ? screen.note : null;
  const paths: Partial<Record<ScopeKind, string | null>> = {
    vault: '',
    folder: screen.folder,
    note: screen.note,
    canvas,
  };
  if (kind === 'list') {
    return listed.length > 0 ? { kind, path: '', listed } : null;
  }
  const path = paths[kind] ?? null;
  return path === null ? null : { kind, path, listed: [] };
}
