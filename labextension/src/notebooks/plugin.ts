import type { JupyterFrontEnd, JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { ILauncher } from '@jupyterlab/launcher';

import { IServices, type Services } from '../shared/services';
import { followPlaces } from './places';
import { addReports } from './reports';

export const notebooksPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-mindlake:notebooks',
  description: 'Reports in the Launcher, and links from outputs to cells.',
  autoStart: true,
  requires: [IServices],
  optional: [ILauncher, ICommandPalette],
  activate(
    app: JupyterFrontEnd,
    services: Services,
    launcher: ILauncher | null,
    palette: ICommandPalette | null,
  ) {
    followPlaces(services.workbench);
    addReports(app, services, launcher, palette);
  },
};
