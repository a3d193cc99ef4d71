/** Asking for text at the cursor. Nothing is inserted until the user accepts it. */
import { Dialog } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import { ReactWidget } from '@jupyterlab/ui-components';
import React from 'react';

import { messageOf } from '../api/client';
import { Hint, Problem } from '../shared/controls';
import { Observable, useObservable } from '../shared/observable';
import type { Services } from '../shared/services';
import { insertText } from '../workbench/editing';
import type { Target } from '../workbench/target';

const CONTEXT_CHARACTERS = 120;

interface Draft {
  text: string;
  isWhole?: boolean;
  problem?: string;
}

/** Where a draft will be inserted. */
interface Insertion {
  location: string;
  before: string;
  after: string;
}

export async function draftAtCursor({ client }: Services, target: Target, instruction: string) {
  const { editor, path, cell } = target;
  const shared = editor.model.sharedModel;
  const source = shared.getSource();
  const offset = getDraftOffset(target);
  const [before, after] = [source.slice(0, offset), source.slice(offset)];
  const lines = before.split('\n');
  const cursor = {
    path,
    line: lines.length - 1,
    column: Array.from(lines[lines.length - 1]).length,
    cell: cell?.index ?? null,
  };
  const location = [PathExt.basename(path), cell && `cell ${cell.index + 1}`]
    .concat(after ? `line ${lines.length}` : 'at the end')
    .filter(Boolean)
    .join(', ');

  const draft = new Observable<Draft>({ text: '' });
  const controller = new AbortController();
  const decision = decide(draft, { location, before, after });
  void fill(draft, client.stream('draft', { cursor, instruction }, controller.signal));
  const accepted = await decision;
  controller.abort();

  if (accepted && !editor.isDisposed) {
    // Someone else may have typed above it meanwhile.
    const current = shared.getSource();
    const start = current.startsWith(before) ? offset : Math.max(current.length - after.length, 0);
    insertText(shared, start, draft.get().text);
    editor.setCursorPosition(editor.getPositionAt(start + draft.get().text.length)!);
    editor.focus();
  }
}

/** A rendered cell shows no cursor, and one that was never placed is at 0. Both draft at the end. */
function getDraftOffset({ editor, cell }: Target): number {
  const offset = editor.getOffsetAt(editor.getCursorPosition());
  const isRendered = cell && 'rendered' in cell.widget && cell.widget.rendered;
  const isUnplaced = cell && offset === 0 && !editor.hasFocus();
  return isRendered || isUnplaced ? editor.model.sharedModel.getSource().length : offset;
}

async function fill(draft: Observable<Draft>, texts: AsyncIterable<string>): Promise<void> {
  try {
    for await (const text of texts) {
      draft.set({ text });
    }
    draft.set({ ...draft.get(), isWhole: true });
  } catch (error) {
    draft.set({ text: '', problem: messageOf(error) });
  }
}

async function decide(draft: Observable<Draft>, insertion: Insertion): Promise<boolean> {
  const dialog = new Dialog({
    title: 'Draft',
    body: ReactWidget.create(<DraftView draft={draft} insertion={insertion} />),
    buttons: [Dialog.cancelButton({ label: 'Discard' }), Dialog.okButton({ label: 'Accept' })],
    // Accept is disabled at first. It would leave the focus, and so the keys, with the editor.
    defaultButton: 0,
  });
  const accept = dialog.node.querySelector<HTMLButtonElement>('.jp-mod-accept')!;
  accept.disabled = true;
  draft.subscribe(() => {
    if (draft.get().isWhole) {
      accept.disabled = false;
      accept.focus();
    }
  });
  return (await dialog.launch()).button.accept && !!draft.get().isWhole;
}

function DraftView({ draft, insertion }: { draft: Observable<Draft>; insertion: Insertion }) {
  const { location, before, after } = insertion;
  const { text, isWhole, problem } = useObservable(draft);
  const leadIn = before.length > CONTEXT_CHARACTERS ? '…' : '';
  const leadOut = after.length > CONTEXT_CHARACTERS ? '…' : '';
  return (
    <div className="ml-panel ml-draft" aria-busy={!isWhole && !problem}>
      <Hint>Goes into {location}.</Hint>
      <pre>
        <span className="ml-quiet">{leadIn + before.slice(-CONTEXT_CHARACTERS)}</span>
        <ins>{text}</ins>
        <span className="ml-quiet">{after.slice(0, CONTEXT_CHARACTERS) + leadOut}</span>
      </pre>
      {!isWhole && !problem && <div className="ml-waiting" role="status" aria-label="Drafting" />}
      <Problem text={problem} />
    </div>
  );
}
