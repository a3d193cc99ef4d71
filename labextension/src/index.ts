import {
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin,
} from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import { IDocumentManager, IDocumentWidgetOpener } from '@jupyterlab/docmanager';
import { IDefaultFileBrowser } from '@jupyterlab/filebrowser';
import { ILatexTypesetter } from '@jupyterlab/rendermime';

import { actionsPlugin } from './actions/plugin';
import { ActionStore } from './actions/store';
import { Client } from './api/client';
import { Link } from './api/link';
import { ChatStore } from './chat/store';
import { addCommands } from './commands';
import { addMemoryCommands } from './memory/commands';
import { notebooksPlugin } from './notebooks/plugin';
import type { Previewed } from './preview/PreviewView';
import { SetupStore } from './settings/store';
import { Observable } from './shared/observable';
import { IServices, type Services } from './shared/services';
import { SidebarPanel } from './sidebar/panel';
import type { ViewName } from './sidebar/views';
import { Holder } from './workbench/holder';
import { Workbench } from './workbench/workbench';

const INTRODUCED_KEY = 'jupyter-mindlake:introduced';

function activate(
  app: JupyterFrontEnd,
  documents: IDocumentManager,
  opener: IDocumentWidgetOpener,
  browser: IDefaultFileBrowser | null,
  languages: IEditorLanguageRegistry | null,
  typesetter: ILatexTypesetter | null,
  palette: ICommandPalette | null,
  restorer: ILayoutRestorer | null,
): Services {
  const client = new Client(app.serviceManager.serverSettings);
  const link = new Link(app.serviceManager.serverSettings);
  const services: Services = {
    client,
    link,
    workbench: new Workbench(app, documents, link, browser),
    chat: new ChatStore(client, link),
    actions: new ActionStore(client, link),
    setup: new SetupStore(client, link),
    view: new Observable<ViewName>('Chat'),
    listed: new Observable<string[]>([]),
    previewed: new Observable<Previewed | null>(null),
    commands: app.commands,
    languages,
    typesetter,
  };
  new Holder(link, documents, opener);

  const panel = new SidebarPanel(services);
  app.shell.add(panel, 'right', { rank: 50 });
  restorer?.add(panel, panel.id);
  // In Notebook 7.4, activating a panel that is on show would hide it.
  const show = () => (panel.isVisible ? panel.activate() : app.shell.activateById(panel.id));

  const hide = () => {
    // JupyterLab and Notebook 7 both have this, though their shells share no type that says so.
    (app.shell as unknown as { collapseRight(): void }).collapseRight();
    app.shell.currentWidget?.activate();
  };
  addCommands(services, { panel, show, hide }, palette);
  addMemoryCommands(services, palette);

  link.changed.connect(async (_, topic) => {
    if (topic === 'approvals' && !panel.isVisible && (await client.call('waiting', {})).length) {
      show();
    }
  });
  link.open();

  void app.restored.then(() => {
    if (!localStorage.getItem(INTRODUCED_KEY)) {
      localStorage.setItem(INTRODUCED_KEY, 'yes');
      show();
    }
  });
  return services;
}

const plugin: JupyterFrontEndPlugin<Services> = {
  id: 'jupyter-mindlake:plugin',
  description: 'Search your notebooks and notes, and ask them questions.',
  autoStart: true,
  provides: IServices,
  requires: [IDocumentManager, IDocumentWidgetOpener],
  optional: [
    IDefaultFileBrowser,
    IEditorLanguageRegistry,
    ILatexTypesetter,
    ICommandPalette,
    ILayoutRestorer,
  ],
  activate,
};

export default [plugin, actionsPlugin, notebooksPlugin];
