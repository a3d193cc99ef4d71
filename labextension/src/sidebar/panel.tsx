import { ReactWidget } from '@jupyterlab/ui-components';
import React from 'react';

import { focusInput } from '../shared/focus';
import { mindlakeIcon } from '../shared/icon';
import { type Services, ServicesContext } from '../shared/services';
import { Sidebar } from './Sidebar';

export class SidebarPanel extends ReactWidget {
  constructor(private services: Services) {
    super();
    this.id = 'mindlake-sidebar';
    this.title.icon = mindlakeIcon;
    this.title.caption = 'Mindlake';
    this.addClass('ml-panel');
    this.node.setAttribute('role', 'region');
    this.node.setAttribute('aria-label', 'Mindlake');
    this.node.tabIndex = -1;
  }

  protected onActivateRequest(): void {
    focusInput(this.node);
  }

  protected render(): React.JSX.Element {
    return (
      <ServicesContext.Provider value={this.services}>
        <Sidebar onShown={this.keepFocus} />
      </ServicesContext.Provider>
    );
  }

  /** A new view takes over the focus that the sidebar had, and never that of the user's work. */
  private keepFocus = (): void => {
    const focused = document.activeElement ?? document.body;
    const wentWithTheLastView = focused === document.body;
    // Arrow keys step through the views in their menu, which must keep the focus.
    const isStepping = focused.matches('.ml-header select:focus-visible');
    if (wentWithTheLastView || (this.node.contains(focused) && !isStepping)) {
      focusInput(this.node);
    }
  };
}
