import { Dialog, showDialog } from '@jupyterlab/apputils';

export async function confirmed(
  title: string,
  body: string,
  yes: { warn: string } | { ok: string },
): Promise<boolean> {
  const button =
    'warn' in yes ? Dialog.warnButton({ label: yes.warn }) : Dialog.okButton({ label: yes.ok });
  const buttons = [Dialog.cancelButton(), button];
  return (await showDialog({ title, body, buttons, defaultButton: 0 })).button.accept;
}
