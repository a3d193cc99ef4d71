import {
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin,
} from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { IDefaultFileBrowser } from '@jupyterlab/filebrowser';
import { MenuSvg } from '@jupyterlab/ui-components';

import type { ActionInfo } from '../api/generated';
import { mindlakeIcon } from '../shared/icon';
import { IServices, type Services } from '../shared/services';
import { addTableCommand, TABLE_COMMAND } from '../table/panel';
import { isOnOffer, launch } from './launch';
import { Targets } from './targets';

function activate(
  app: JupyterFrontEnd,
  services: Services,
  browser: IDefaultFileBrowser | null,
  palette: ICommandPalette | null,
  restorer: ILayoutRestorer | null,
): void {
  const { actions, commands, setup } = services;
  const targets = new Targets(services, browser);
  const menu = new MenuSvg({ commands });
  menu.title.label = 'Mindlake';
  menu.title.icon = mindlakeIcon;
  app.contextMenu.addItem({
    type: 'submenu',
    submenu: menu,
    selector: '.jp-DirListing-content',
    rank: 3,
  });
  addTableCommand(app, services, restorer);
  palette?.addItem({ command: TABLE_COMMAND, category: 'Mindlake' });

  const register = (action: ActionInfo) => {
    const command = `mindlake:run-${action.id}`;
    const isEnabled = (args: { inBrowser?: unknown }) =>
      isOnOffer(action, setup.get()) && targets.of(action, Boolean(args.inBrowser)).length > 0;
    menu.addItem({ command, args: { inBrowser: true } });
    return [
      commands.addCommand(command, {
        label: args =>
          (args.inBrowser ? '' : 'Mindlake: ') + action.label + (action.takes ? '…' : ''),
        isEnabled,
        isVisible: isEnabled,
        execute: args => {
          const paths = targets.of(action, Boolean(args.inBrowser));
          return paths.length > 0 && launch(services, action, paths);
        },
      }),
      palette?.addItem({ command, category: 'Mindlake' }),
    ];
  };

  let registered: Array<{ dispose(): void } | undefined> = [];
  actions.catalog.subscribe(() => {
    registered.forEach(each => each?.dispose());
    menu.clearItems();
    registered = actions.catalog.get().actions.flatMap((action, index, all) => {
      if (index && (action.on !== all[index - 1].on || action.origin !== all[index - 1].origin)) {
        menu.addItem({ type: 'separator' });
      }
      return register(action);
    });
    menu.addItem({ type: 'separator' });
    menu.addItem({ command: TABLE_COMMAND });
  });
}

export const actionsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-mindlake:actions',
  description: 'One-step actions on files, and the vault table.',
  autoStart: true,
  requires: [IServices],
  optional: [IDefaultFileBrowser, ICommandPalette, ILayoutRestorer],
  activate,
};
