import type { DocumentRegistry } from '@jupyterlab/docregistry';
import { NotebookModel } from '@jupyterlab/notebook';
import type { Contents } from '@jupyterlab/services';
import { JSONExt, type ReadonlyPartialJSONValue } from '@lumino/coreutils';

/** Metadata that JupyterLab or a kernel writes when a notebook is merely opened. */
const AUTOMATIC_METADATA = new Set(['kernelspec', 'language_info']);
const AUTOMATIC_CELL_METADATA = new Set([
  'trusted',
  'collapsed',
  'scrolled',
  'jupyter',
  'editable',
]);

const SHARED_RELOAD_ATTEMPTS = 20;
const SHARED_RELOAD_INTERVAL_MS = 250;

/** A document in this tab. It tells the user's unsaved work from a mere `dirty` flag. */
export class OpenDocument {
  /** Resolves once the saved content is known. */
  readonly ready: Promise<void>;
  private savedContent: ReadonlyPartialJSONValue = null;
  private contentBeingSaved: ReadonlyPartialJSONValue = null;

  /** `onChange` is called when the document has been saved, reloaded or renamed. */
  constructor(
    readonly context: DocumentRegistry.Context,
    onChange: () => void,
  ) {
    const markSaved = (content = this.getContent()) => {
      this.savedContent = content;
      onChange();
    };
    this.ready = context.ready.then(() => markSaved());
    context.pathChanged.connect(onChange);
    context.model.stateChanged.connect((_, { name, newValue }) => {
      if (name === 'dirty' && !newValue) {
        markSaved();
      }
    });
    context.saveState.connect((_, state) => {
      if (state === 'completed' && this.contentBeingSaved !== null) {
        markSaved(this.contentBeingSaved);
      }
      this.contentBeingSaved = state === 'started' ? this.getContent() : null;
    });
    // Reloading a notebook leaves it dirty. This signal also follows a rename, without a hash.
    context.fileChanged.connect((_, { hash }) => {
      if (hash && this.contentBeingSaved === null && !context.model.collaborative) {
        markSaved();
      }
    });
  }

  get hasUnsavedWork(): boolean {
    return this.context.model.dirty && !JSONExt.deepEqual(this.getContent(), this.savedContent);
  }

  /** Load the file again if it has changed, as after a `git pull`, and nothing would be lost. */
  async reloadIfStale(contents: Contents.IManager): Promise<void> {
    const { context } = this;
    if (!context.model.collaborative) {
      if ((await this.isStale(contents)) && !this.hasUnsavedWork) {
        await context.revert();
        context.model.dirty = false;
      }
      return;
    }
    // The server reloads a shared document by itself. Saving before that would raise a dialog.
    for (let attempt = 0; await this.isStale(contents); attempt++) {
      if (attempt === SHARED_RELOAD_ATTEMPTS) {
        throw new Error('it has changed on disk, and its editor has not caught up');
      }
      await new Promise(resolve => setTimeout(resolve, SHARED_RELOAD_INTERVAL_MS));
    }
  }

  private async isStale(contents: Contents.IManager): Promise<boolean> {
    const file = await contents.get(this.context.path, { content: false, hash: true });
    const loaded = this.context.contentsModel;
    return loaded?.hash ? file.hash !== loaded.hash : file.last_modified !== loaded?.last_modified;
  }

  private getContent(): ReadonlyPartialJSONValue {
    const { model } = this.context;
    if (!(model instanceof NotebookModel)) {
      return model.toString();
    }
    const { cells, metadata } = model.sharedModel.toJSON();
    return {
      metadata: omitKeys(metadata, AUTOMATIC_METADATA),
      cells: cells.map(cell => ({
        ...cell,
        metadata: omitKeys(cell.metadata, AUTOMATIC_CELL_METADATA),
      })),
    };
  }
}

function omitKeys(object: object, keys: ReadonlySet<string>) {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.has(key)));
}
