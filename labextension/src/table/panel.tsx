import type { ILayoutRestorer, JupyterFrontEnd } from '@jupyterlab/application';
import { WidgetTracker } from '@jupyterlab/apputils';
import { ReactWidget } from '@jupyterlab/ui-components';
import React from 'react';

import { focusInput } from '../shared/focus';
import { mindlakeIcon } from '../shared/icon';
import { type Services, ServicesContext } from '../shared/services';
import { VaultTable } from './VaultTable';

export const TABLE_COMMAND = 'mindlake:open-table';

class TablePanel extends ReactWidget {
  constructor(private services: Services) {
    super();
    this.id = 'mindlake-table';
    this.addClass('ml-panel');
    Object.assign(this.title, { label: 'Vault Table', icon: mindlakeIcon, closable: true });
  }

  protected onActivateRequest(): void {
    void this.renderPromise?.then(() => focusInput(this.node));
  }

  protected onCloseRequest(): void {
    this.dispose();
  }

  protected render(): React.JSX.Element {
    return (
      <ServicesContext.Provider value={this.services}>
        <VaultTable />
      </ServicesContext.Provider>
    );
  }
}

export function addTableCommand(
  app: JupyterFrontEnd,
  services: Services,
  restorer: ILayoutRestorer | null,
): void {
  const tracker = new WidgetTracker<TablePanel>({ namespace: 'mindlake-table' });
  app.commands.addCommand(TABLE_COMMAND, {
    label: 'Open the Vault Table',
    execute: () => {
      const panel = tracker.find(() => true) ?? new TablePanel(services);
      if (!tracker.has(panel)) {
        void tracker.add(panel);
        // Notebook 7 has room for only one widget in its main area.
        app.shell.add(
          panel,
          app.name === 'JupyterLab' || !app.shell.currentWidget ? 'main' : 'left',
        );
      }
      app.shell.activateById(panel.id);
    },
  });
  void restorer?.restore(tracker, { command: TABLE_COMMAND, name: () => 'table' });
}
