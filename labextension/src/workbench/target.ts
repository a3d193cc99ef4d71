import type { ISharedCodeCell } from '@jupyter/ydoc';
import type { FileEditor } from '@jupyterlab/fileeditor';
import type { Notebook } from '@jupyterlab/notebook';

import type { Attachment } from '../api/generated';

/** The text file or notebook cell that a command acts on. */
export interface Target {
  /** In the vault. */
  path: string;
  editor: FileEditor['editor'];
  cell?: { index: number; widget: Notebook['widgets'][number] };
}

/** The target's cell, and any selected text. */
export function getAttachments(target: Target | null): Attachment[] {
  if (!target) {
    return [];
  }
  const { path, editor, cell } = target;
  const { start, end } = editor.getSelection();
  const text = editor.model.sharedModel
    .getSource()
    .substring(editor.getOffsetAt(start), editor.getOffsetAt(end));
  const attachments: Attachment[] = cell
    ? [{ kind: 'cell', path, cell: cell.index, text: '' }]
    : [];
  return text ? [...attachments, { kind: 'selection', path, cell: null, text }] : attachments;
}

/** The name and message of the error in the target cell's output. */
export function getError(target: Target | null): string | undefined {
  const cell = target?.cell?.widget.model.sharedModel;
  const outputs = cell?.cell_type === 'code' ? (cell as ISharedCodeCell).getOutputs() : [];
  const error = outputs.find(output => output.output_type === 'error');
  return error && `${error.ename} ${error.evalue}`;
}
