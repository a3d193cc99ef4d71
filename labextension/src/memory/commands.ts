import { type ICommandPalette, InputDialog } from '@jupyterlab/apputils';
import type { ReadonlyPartialJSONObject } from '@lumino/coreutils';

import type { Place } from '../api/generated';
import type { Services } from '../shared/services';
import { draftAtCursor } from './drafting';

export function addMemoryCommands(services: Services, palette: ICommandPalette | null): void {
  const { commands, previewed, setup, workbench } = services;
  const canDraft = (args: ReadonlyPartialJSONObject) =>
    Boolean(setup.get()?.chat && workbench.getTarget(args));
  const addDrafting = (name: string, label: string, instruction: () => Promise<string | null>) => {
    commands.addCommand(`mindlake:${name}`, {
      label,
      isVisible: canDraft,
      isEnabled: canDraft,
      execute: async args => {
        const target = workbench.getTarget(args);
        const text = await instruction();
        if (target && text !== null) {
          await draftAtCursor(services, target, text);
        }
      },
    });
    palette?.addItem({ command: `mindlake:${name}`, category: 'Mindlake' });
  };

  addDrafting('continue-writing', 'Continue Writing', async () => '');
  addDrafting('draft-here', 'Draft Here…', async () => {
    const asked = { title: 'Draft here', label: 'What should be written?', okLabel: 'Draft' };
    return (await InputDialog.getText(asked)).value;
  });
  commands.addCommand('mindlake:open-snapshot', {
    label: 'Open a Snapshot',
    execute: place => {
      previewed.set(place as unknown as Place);
      return commands.execute('mindlake:show-preview');
    },
  });
}
