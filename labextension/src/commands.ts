import type { ICommandPalette } from '@jupyterlab/apputils';
import type { ReadonlyPartialJSONObject } from '@lumino/coreutils';
import type { Widget } from '@lumino/widgets';

import { QuickAsk } from './chat/quickAsk';
import { searchQuery } from './search/SearchView';
import type { Services } from './shared/services';
import { type ViewName, VIEWS, viewsFor } from './sidebar/views';
import { getAttachments, getError } from './workbench/target';

type CommandFunction = (args: ReadonlyPartialJSONObject) => unknown;

export interface SidebarControl {
  panel: Widget;
  show: () => void;
  hide: () => void;
}

/** Their shortcuts and menu items are in schema/plugin.json. */
export function addCommands(
  services: Services,
  sidebar: SidebarControl,
  palette: ICommandPalette | null,
): void {
  const { chat, commands, previewed, setup, view, workbench } = services;
  const quickAsk = new QuickAsk(services);
  setup.subscribe(() => {
    commands.notifyCommandChanged();
    if (!setup.get()?.chat && quickAsk.isAttached) {
      quickAsk.toggle();
    }
  });

  const add = (
    name: string,
    label: string,
    isOffered: CommandFunction,
    execute: CommandFunction,
  ) => {
    const offered = (args: ReadonlyPartialJSONObject) => Boolean(isOffered(args));
    commands.addCommand(`mindlake:${name}`, {
      label,
      isVisible: offered,
      isEnabled: offered,
      execute,
    });
    palette?.addItem({ command: `mindlake:${name}`, category: 'Mindlake' });
  };
  const show = (name: ViewName) => {
    view.set(name);
    sidebar.show();
  };
  const note = () => workbench.screen.get().note;
  const startOnNote = (draft: string) => {
    chat.startNew({ kind: 'note' });
    chat.addToDraft(draft);
    show('Chat');
  };

  for (const name of VIEWS) {
    add(
      `show-${name.toLowerCase()}`,
      `Mindlake: ${name}`,
      () => viewsFor(setup.get()).includes(name),
      () => show(name),
    );
  }
  add(
    'toggle',
    'Show or Hide Mindlake',
    () => true,
    () => (sidebar.panel.isVisible ? sidebar.hide() : sidebar.show()),
  );
  add(
    'quick-ask',
    'Quick Ask',
    () => setup.get()?.chat,
    () => quickAsk.toggle(),
  );
  add(
    'ask-note',
    'Ask About This Note',
    () => setup.get()?.chat,
    () => startOnNote(''),
  );
  add(
    'draft-question',
    'Draft a Question About This Note',
    () => setup.get()?.chat && note(),
    () => startOnNote('What are the main results here, and what is still open?'),
  );
  add(
    'ask-cell',
    'Ask About This Cell',
    args => setup.get()?.chat && workbench.getTarget(args)?.cell,
    args => {
      const attachments = getAttachments(workbench.getTarget(args));
      startOnNote('');
      attachments.filter(each => each.kind === 'cell').forEach(cell => chat.attach(cell));
    },
  );
  add(
    'explain-error',
    'Explain This Error',
    args => setup.get()?.chat && getError(workbench.getTarget(args)),
    args => {
      const target = workbench.getTarget(args)!;
      startOnNote('');
      void chat.send(
        'Explain the error in this cell, and how to fix it.',
        { kind: 'note', path: target.path, listed: [] },
        getAttachments(target),
      );
    },
  );
  add(
    'find-error',
    'Have I Seen This Error Before?',
    args => getError(workbench.getTarget(args)),
    args => {
      const words = getError(workbench.getTarget(args))!.replace(/["*\n]/g, ' ');
      searchQuery.set(`kind:error ${words.slice(0, 200)} `);
      show('Search');
    },
  );
  add(
    'preview-file',
    'Preview in Mindlake',
    () => workbench.selectedFile(),
    () => {
      previewed.set({ path: workbench.selectedFile()! });
      show('Preview');
    },
  );
}
