import type { Setup } from '../api/generated';

export const VIEWS = [
  'Chat',
  'Search',
  'Chats',
  'Actions',
  'Sources',
  'Tasks',
  'Calendar',
  'Preview',
  'Activity',
  'Privacy',
  'Settings',
] as const;

export type ViewName = (typeof VIEWS)[number];

/** Until a connection is first chosen, the chat's place offers them. With AI off, it is gone. */
export function viewsFor(setup: Setup | undefined): ViewName[] {
  const isOff =
    setup &&
    !setup.chat &&
    !setup.settings.ai &&
    (setup.settings.model || setup.locked.includes('ai'));
  return VIEWS.filter(name => !(isOff && name.startsWith('Chat')));
}
