import type { FileBrowser } from '@jupyterlab/filebrowser';

import type { ActionInfo } from '../api/generated';
import type { Services } from '../shared/services';

/** What an action runs on: the file browser's selection or the open note, whichever was used last. */
export class Targets {
  private browserIsLatest = false;

  constructor(
    private services: Services,
    private browser: FileBrowser | null,
  ) {
    document.addEventListener('focusin', ({ target }) => {
      const node = target as Element;
      if (browser?.node.contains(node) || node.closest?.('.jp-Document')) {
        this.browserIsLatest = Boolean(browser?.node.contains(node));
      }
    });
  }

  of(action: ActionInfo, inBrowser: boolean): string[] {
    const { link, workbench } = this.services;
    const { note, folder } = workbench.screen.get();
    const wantsFolder = action.on === 'folder';
    if (note && !inBrowser && !this.browserIsLatest) {
      return [wantsFolder ? folder! : note];
    }
    const selected = [...(this.browser?.selectedItems() ?? [])];
    const paths =
      wantsFolder && selected.length === 0
        ? [this.browser?.model.path ?? '']
        : selected
            .filter(item => (item.type === 'directory') === wantsFolder)
            .map(item => item.path);
    return paths.flatMap(path => link.vaultPath(path) ?? []);
  }
}
