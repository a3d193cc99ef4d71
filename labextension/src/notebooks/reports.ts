import type { JupyterFrontEnd } from '@jupyterlab/application';
import { type ICommandPalette, InputDialog, showErrorMessage } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import type { ILauncher } from '@jupyterlab/launcher';
import { NotebookActions, type NotebookPanel } from '@jupyterlab/notebook';
import type { Contents } from '@jupyterlab/services';
import {
  bugIcon,
  historyIcon,
  type LabIcon,
  markdownIcon,
  numberingIcon,
  shareIcon,
  tocIcon,
} from '@jupyterlab/ui-components';

import { messageOf } from '../api/client';
import type { Services } from '../shared/services';

const COMMAND = 'mindlake:new-report';
const CATEGORY = 'Mindlake Reports';

const REPORTS: Record<string, { label: string; caption: string; icon: LabIcon }> = {
  overview: { label: 'Overview', caption: 'What the vault holds', icon: tocIcon },
  digest: { label: 'Digest', caption: 'The work of the week', icon: historyIcon },
  brief: { label: 'Brief', caption: 'A topic, with citations', icon: markdownIcon },
  lineage: { label: 'Lineage', caption: 'Which notebook feeds which', icon: shareIcon },
  metrics: { label: 'Metrics', caption: 'Results across notebooks', icon: numberingIcon },
  health: { label: 'Health', caption: 'What needs attention', icon: bugIcon },
};

type StoredCell = { cell_type: string; metadata: Record<string, unknown> };

/** Each report opens as a new notebook, which runs at once and is the user's to edit. */
export function addReports(
  app: JupyterFrontEnd,
  services: Services,
  launcher: ILauncher | null,
  palette: ICommandPalette | null,
): void {
  app.commands.addCommand(COMMAND, {
    label: ({ name, inPalette }) => {
      const label = REPORTS[name as string]?.label ?? 'Report';
      return inPalette ? `New ${label} Report` : label;
    },
    caption: ({ name }) => REPORTS[name as string]?.caption ?? '',
    icon: ({ name, inPalette }) => (inPalette ? undefined : REPORTS[name as string]?.icon),
    execute: ({ name, cwd }) =>
      openReport(app, services, name as string, cwd as string | undefined).catch(error =>
        showErrorMessage('The report cannot be made', messageOf(error)),
      ),
  });
  Object.keys(REPORTS).forEach((name, rank) => {
    launcher?.add({ command: COMMAND, args: { name }, category: CATEGORY, rank });
    palette?.addItem({ command: COMMAND, args: { name, inPalette: true }, category: CATEGORY });
  });
}

async function openReport(
  app: JupyterFrontEnd,
  { client, link, workbench }: Services,
  name: string,
  cwd: string | undefined,
): Promise<NotebookPanel | undefined> {
  const parameters: Record<string, string> = {};
  if (name === 'brief') {
    const { value } = await InputDialog.getText({ title: 'A brief on what?', okLabel: 'Write' });
    if (!value?.trim()) {
      return;
    }
    parameters.topic = value.trim();
  }
  // Outside the vault, a notebook would not find it.
  const within = cwd === undefined ? workbench.screen.get().folder : link.vaultPath(cwd);
  const content = await client.call('report_notebook', { name, parameters });
  for (const { cell_type, metadata } of content.cells as StoredCell[]) {
    if (cell_type === 'code' && !metadata.tags) {
      metadata.jupyter = { source_hidden: true }; // so that it reads as a report
    }
  }
  const { contents } = app.serviceManager;
  const path = await newFile(contents, link.jupyterPath(within ?? ''), name);
  await contents.save(path, { type: 'notebook', format: 'json', content });
  const panel: NotebookPanel = await app.commands.execute('docmanager:open', {
    path,
    factory: 'Notebook',
  });
  // Notebook 7 opens it in another browser tab, where the user runs it.
  void panel?.context.ready
    .then(() => panel.sessionContext.ready)
    .then(() =>
      NotebookActions.runCells(panel.content, panel.content.widgets, panel.sessionContext),
    );
  return panel;
}

/** Renaming refuses to replace a file, as saving would not. */
async function newFile(contents: Contents.IManager, folder: string, name: string): Promise<string> {
  const listing = await contents.get(folder);
  const taken = new Set((listing.content as Contents.IModel[]).map(each => each.name));
  let free = `${name}.ipynb`;
  for (let number = 2; taken.has(free); number++) {
    free = `${name}-${number}.ipynb`;
  }
  const untitled = await contents.newUntitled({ path: folder, type: 'notebook' });
  return (await contents.rename(untitled.path, PathExt.join(folder, free))).path;
}
