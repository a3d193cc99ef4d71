import type { JupyterFrontEnd } from '@jupyterlab/application';
import { showErrorMessage } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import type { IDocumentManager } from '@jupyterlab/docmanager';
import type { DocumentRegistry, IDocumentWidget } from '@jupyterlab/docregistry';
import type { FileBrowser } from '@jupyterlab/filebrowser';
import { FileEditor } from '@jupyterlab/fileeditor';
import { type Notebook, NotebookPanel } from '@jupyterlab/notebook';
import type { ReadonlyPartialJSONObject } from '@lumino/coreutils';
import type { Widget } from '@lumino/widgets';

import type { Place } from '../api/generated';
import type { Link } from '../api/link';
import { Observable } from '../shared/observable';
import type { Target } from './target';

const SETTLING_PAUSES_MS = [0, 150, 300, 600, 1000];

/** What the user is looking at, as paths in the vault. */
export interface Screen {
  note: string | null;
  folder: string | null;
  /** The file name of the current notebook, which may be outside the vault. */
  notebookName: string | null;
}

/** The parts of JupyterLab that the views look at and steer. */
export class Workbench {
  readonly screen = new Observable<Screen>({ note: null, folder: null, notebookName: null });
  /** Counts the saves, renames and deletions made in this tab. */
  readonly saves = new Observable(0);
  /** Counts the changes to the current document. */
  readonly edits = new Observable(0);
  private currentModel?: DocumentRegistry.IModel;

  constructor(
    private app: JupyterFrontEnd,
    private documents: IDocumentManager,
    private link: Link,
    private browser: FileBrowser | null,
  ) {
    const look = () => this.look();
    app.shell.currentChanged?.connect(look);
    browser?.model.pathChanged.connect(look);
    link.connected.connect(look);
    app.serviceManager.contents.fileChanged.connect(() => {
      setTimeout(look);
      this.saves.set(this.saves.get() + 1);
    });
  }

  async open(place: Pick<Place, 'path'> & Partial<Place>): Promise<void> {
    if (/^https?:\/\//.test(place.path)) {
      return void window.open(place.path, '_blank', 'noopener,noreferrer');
    }
    if (place.capture) {
      return void (await this.app.commands.execute('mindlake:open-snapshot', { ...place }));
    }
    const path = this.link.jupyterPath(place.path);
    try {
      await this.app.serviceManager.contents.get(path, { content: false });
    } catch {
      return showErrorMessage('Cannot open it', `${place.path} has been moved or deleted.`);
    }
    // Only the editor can go to a line, whatever the user's default viewer is.
    const atLine = place.line && (place.cell ?? null) === null;
    const widget = this.documents.openOrReveal(path, atLine ? 'Editor' : undefined);
    await widget?.context.ready;
    await widget?.revealed;
    if (widget instanceof NotebookPanel) {
      await reveal(widget.content, findCell(widget.content, place));
    } else if (widget?.content instanceof FileEditor && place.line) {
      const { editor } = widget.content;
      const position = { line: Math.min(place.line, editor.lineCount) - 1, column: 0 };
      editor.setCursorPosition(position);
      editor.revealPosition(position);
    } else if (place.page) {
      widget?.setFragment(`#page=${place.page}`);
    }
  }

  get notebook(): NotebookPanel | null {
    const widget = this.app.shell.currentWidget;
    return widget instanceof NotebookPanel ? widget : null;
  }

  /**
   * The current text file or active cell. For a command of the context menu, the one that was
   * right-clicked: inside a selection of cells, or in another panel, that is not the active one.
   */
  getTarget({ contextMenu }: ReadonlyPartialJSONObject = {}): Target | null {
    const clicked = contextMenu ? this.app.contextMenuHitTest(() => true) : undefined;
    const holdsClick = ({ node }: Widget) => !!clicked && node.contains(clicked);
    const { shell } = this.app;
    const widget = [...shell.widgets('main')].find(holdsClick) ?? shell.currentWidget;
    const path = this.getVaultPath(widget);
    const content = (widget as IDocumentWidget | null)?.content;
    if (path && content instanceof FileEditor) {
      return { path, editor: content.editor };
    }
    if (!path || !(widget instanceof NotebookPanel)) {
      return null;
    }
    const { widgets, activeCell } = widget.content;
    const cell = widgets.find(holdsClick) ?? activeCell;
    return cell?.editor
      ? { path, editor: cell.editor, cell: { index: widgets.indexOf(cell), widget: cell } }
      : null;
  }

  /** Add a code cell below the active one. It is not run. */
  insertCell(source: string): void {
    if (this.notebook) {
      const { content, model } = this.notebook;
      const index = content.activeCellIndex + 1;
      model?.sharedModel.insertCell(index, { cell_type: 'code', source });
      void reveal(content, index);
    }
  }

  selectedFile(): string | null {
    const [item] = this.browser?.selectedItems() ?? [];
    return item && item.type !== 'directory' ? this.link.vaultPath(item.path) : null;
  }

  openTerminal(): void {
    const cwd = this.link.jupyterPath(this.screen.get().folder ?? '');
    void this.app.commands.execute('terminal:create-new', { cwd });
  }

  private getVaultPath(widget: Widget | null): string | null {
    const path = widget && this.documents.contextForWidget(widget)?.localPath;
    return path ? this.link.vaultPath(path) : null;
  }

  private countEdit(): void {
    this.edits.set(this.edits.get() + 1);
  }

  private look(): void {
    const widget = this.app.shell.currentWidget;
    this.currentModel?.contentChanged.disconnect(this.countEdit, this);
    this.currentModel = widget ? this.documents.contextForWidget(widget)?.model : undefined;
    this.currentModel?.contentChanged.connect(this.countEdit, this);
    const note = this.getVaultPath(widget);
    const folder = note
      ? PathExt.dirname(note)
      : this.link.vaultPath(this.browser?.model.path ?? '');
    const notebookName = this.notebook && PathExt.basename(this.notebook.context.path);
    this.screen.set({ note, folder, notebookName });
  }
}

/** Scroll to a cell and flash it. */
export async function reveal(notebook: Notebook, index: number): Promise<void> {
  const cell = notebook.widgets[index];
  if (!cell) {
    return;
  }
  notebook.activeCellIndex = index;
  notebook.deselectAll();
  flash(cell.node);
  let userTookOver = false;
  notebook.node.addEventListener('wheel', () => (userTookOver = true), { once: true });
  // In a notebook that has just opened, the cells above grow as they are drawn.
  for (const pause of SETTLING_PAUSES_MS) {
    await new Promise(resolve => setTimeout(resolve, pause));
    if (userTookOver || notebook.isDisposed || notebook.activeCell !== cell) {
      return;
    }
    await notebook.scrollToItem(index, 'center').catch(() => undefined);
  }
}

export function flash(node: HTMLElement): void {
  const colour = 'color-mix(in srgb, var(--jp-brand-color1) 35%, transparent)';
  node.animate([{ backgroundColor: colour }, { backgroundColor: 'transparent' }], 1800);
}

/** By id, or else the nearest cell that begins as it did: cells may have moved since. */
function findCell(notebook: Notebook, { cell, cell_id, cell_opening }: Partial<Place>): number {
  if (cell === null || cell === undefined) {
    return -1;
  }
  const cells = notebook.widgets.map(({ model }, index) => ({ model, index }));
  cells.sort((a, b) => Math.abs(a.index - cell) - Math.abs(b.index - cell));
  const found =
    cells.find(({ model }) => model.id === cell_id) ??
    cells.find(({ model }) => model.sharedModel.getSource().startsWith(cell_opening ?? '')) ??
    cells[0];
  return found?.index ?? -1;
}
