import { InputDialog } from '@jupyterlab/apputils';

import type { ActionInfo, Setup } from '../api/generated';
import type { Services } from '../shared/services';

const QUESTIONS = {
  language: { label: 'Into which language?', text: 'English' },
  query: { label: 'Describe what you are looking for.' },
};

export function isOnOffer(action: ActionInfo, setup: Setup | undefined): boolean {
  return !action.needs_ai || Boolean(setup?.chat);
}

/** Ask what the action needs to know, run it, and show its results in the sidebar. */
export async function launch(services: Services, action: ActionInfo, paths: string[]) {
  const { actions, chat, commands, view } = services;
  const argument = await argumentFor(action);
  if (argument === null) {
    return;
  }
  await commands.execute('mindlake:show-actions');
  const [result] = await actions.start(action, paths, argument);
  // Unless the user has turned to something else meanwhile.
  if (paths.length === 1 && result?.chat && view.get() === 'Actions') {
    await chat.open(result.chat);
    view.set('Chat');
  }
}

/** Null if the user gives none where one is needed. */
async function argumentFor({ label, takes }: ActionInfo): Promise<string | null> {
  if (!takes) {
    return '';
  }
  const { value } = await InputDialog.getText({ title: label, ...QUESTIONS[takes] });
  return value || null;
}
