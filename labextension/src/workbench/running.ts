import { NotebookActions, type NotebookPanel } from '@jupyterlab/notebook';

import type { CellRun, Command } from '../api/generated';
import { isRunning, matchesSources } from './editing';

const POLL_INTERVAL_MS = 100;

/** Run one approved cell. Aborting `signal` interrupts the kernel, if this cell is what runs. */
export async function runCell(
  panel: NotebookPanel | null,
  { cell, expected }: Command,
  signal: AbortSignal,
): Promise<CellRun> {
  const id = panel?.content.widgets[cell ?? -1]?.model.id;
  if (!panel || !id) {
    throw new Error('that cell is not open in a notebook');
  }
  const { content, sessionContext } = panel;
  const findIndex = () => content.widgets.findIndex(({ model }) => model.id === id);
  await sessionContext.ready;
  // Queued behind the user's own cells, it could be stopped only by interrupting those.
  const isBusy = () =>
    sessionContext.session?.kernel?.status === 'busy' ||
    content.widgets.some(({ model }) => isRunning(model.sharedModel));
  while (!signal.aborted && !panel.isDisposed && isBusy()) {
    await new Promise(resolve => setTimeout(resolve, POLL_INTERVAL_MS));
  }
  signal.throwIfAborted();
  const widget = content.widgets[findIndex()];
  const kernel = sessionContext.session?.kernel;
  if (!widget || !matchesSources([widget.model.sharedModel.getSource()], expected ?? [])) {
    throw new Error('it has changed in its editor; read it again');
  }
  if (!kernel) {
    throw new Error('it has no kernel');
  }
  signal.addEventListener('abort', () => void kernel.interrupt());
  const has_succeeded = await NotebookActions.runCells(content, [widget], sessionContext);
  return { index: findIndex(), has_succeeded };
}
