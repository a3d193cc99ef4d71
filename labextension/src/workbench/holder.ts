import type { ISharedText } from '@jupyter/ydoc';
import type { IDocumentManager, IDocumentWidgetOpener } from '@jupyterlab/docmanager';
import type { DocumentRegistry } from '@jupyterlab/docregistry';
import { NotebookModel, NotebookPanel } from '@jupyterlab/notebook';

import { messageOf } from '../api/client';
import type { Command, HeldDocument, Reply, Request } from '../api/generated';
import type { Link } from '../api/link';
import { OpenDocument } from './document';
import { matchesSources, setCells, setText } from './editing';
import { runCell } from './running';
import { flash } from './workbench';

type Context = DocumentRegistry.Context;

const EMPTY_REPLY: Reply = { has_unsaved_work: false, content: null, trusted_cells: [], run: null };

/** Tells the server which documents this tab holds, and does to them what the server asks. */
export class Holder {
  private held = new Map<Context, OpenDocument>();
  private requests = new Map<number, AbortController>();

  constructor(
    private link: Link,
    private documents: IDocumentManager,
    opener: IDocumentWidgetOpener,
  ) {
    opener.opened.connect((_, widget) => this.hold(widget.context));
    link.connected.connect(() => this.report());
    link.requested.connect((_, request) => this.answer(request));
    link.cancelled.connect((_, id) => this.requests.get(id)?.abort());
  }

  private hold(context: Context): void {
    if (!this.held.has(context)) {
      this.held.set(context, new OpenDocument(context, () => this.report()));
      context.disposed.connect(() => this.held.delete(context) && this.report());
      this.report();
    }
  }

  private report(): void {
    const documents = [...this.held.keys()].flatMap(({ localPath, model }): HeldDocument[] => {
      const path = this.link.vaultPath(localPath);
      const notebook = model instanceof NotebookModel;
      return path ? [{ path, notebook, shared: !!model.collaborative }] : [];
    });
    this.link.send({ type: 'holding', documents });
  }

  private async answer({ id, command }: Request): Promise<void> {
    const controller = new AbortController();
    this.requests.set(id, controller);
    try {
      const reply = { ...EMPTY_REPLY, ...(await this.execute(command, controller.signal)) };
      this.link.send({ type: 'response', id, reply, error: null });
    } catch (error) {
      this.link.send({ type: 'response', id, reply: EMPTY_REPLY, error: messageOf(error) });
    } finally {
      this.requests.delete(id);
    }
  }

  private async execute(command: Command, signal: AbortSignal): Promise<Partial<Reply> | void> {
    const path = this.link.jupyterPath(command.path);
    const held = [...this.held.values()].filter(({ context }) =>
      `${context.localPath}/`.startsWith(`${path}/`),
    );
    if (held.length === 0) {
      throw new Error('it was closed just now; try again');
    }
    await Promise.all(held.map(each => each.ready));
    const unsaved = held.find(each => each.hasUnsavedWork);
    const document = unsaved ?? held[0];
    const { context } = document;
    switch (command.verb) {
      case 'inspect':
        return { has_unsaved_work: !!unsaved };
      case 'read':
        return {
          content: unsaved || context.model.collaborative ? context.model.toString() : null,
        };
      case 'edit':
        await document.reloadIfStale(this.documents.services.contents);
        signal.throwIfAborted();
        return this.edit(document, command);
      case 'save':
        return context.save().catch(error => {
          throw new Error(`it could not be saved (${messageOf(error)})`);
        });
      case 'reload':
        return document.reloadIfStale(this.documents.services.contents);
      case 'move':
        await this.documents.rename(path, this.link.jupyterPath(command.text ?? ''));
        return;
      case 'close':
        if (unsaved) {
          throw new Error('it is open with unsaved changes; save it first');
        }
        held.forEach(each => (each.context.model.dirty = false)); // or JupyterLab would ask
        await Promise.all(held.map(each => this.documents.closeFile(each.context.path)));
        return;
      case 'run':
        return { run: await runCell(this.findPanel(context), command, signal) };
    }
  }

  /** Synchronous, so that no keystroke can come between the comparison and the change. */
  private edit(document: OpenDocument, { expected, text, cells }: Command): Partial<Reply> {
    const { model } = document.context;
    const texts: ISharedText[] =
      model instanceof NotebookModel
        ? model.sharedModel.cells
        : [model.sharedModel as unknown as ISharedText];
    const sources = texts.map(each => each.getSource());
    if (!matchesSources(sources, expected ?? [])) {
      return { content: model.toString() };
    }
    const has_unsaved_work = document.hasUnsavedWork;
    if (!(model instanceof NotebookModel)) {
      setText(texts[0], text ?? '');
      return { has_unsaved_work };
    }
    const trusted_cells = [...model.cells].flatMap((cell, index) => (cell.trusted ? [index] : []));
    const changed = setCells(model.sharedModel, cells ?? []);
    const widgets = this.findPanel(document.context)?.content.widgets ?? [];
    changed.forEach(index => widgets[index] && flash(widgets[index].node));
    return { has_unsaved_work, trusted_cells };
  }

  private findPanel(context: Context): NotebookPanel | null {
    const widget = this.documents.findWidget(context.path, null);
    return widget instanceof NotebookPanel ? widget : null;
  }
}
