import { closeIcon, ReactWidget } from '@jupyterlab/ui-components';
import { Widget } from '@lumino/widgets';
import React from 'react';

import { IconButton } from '../shared/controls';
import { focusInput } from '../shared/focus';
import { type Services, ServicesContext } from '../shared/services';
import { ChatView } from './ChatView';

const STORAGE_KEY = 'jupyter-mindlake:quick-ask';
const FIRST_PLACE = { left: 200, top: 120, width: 420, height: 360 };
const LEAST_SHOWING_PX = 120;

/** The chat in a panel that floats over the work. It remembers its place and size. */
export class QuickAsk extends ReactWidget {
  private returnTo: Element | null = null;

  constructor(private services: Services) {
    super();
    this.addClass('ml-panel');
    this.addClass('ml-floating');
    this.addClass('jp-ThemedContainer');
    this.node.setAttribute('role', 'dialog');
    this.node.setAttribute('aria-label', 'Quick ask');
    this.node.addEventListener('pointerup', () => this.remember());
    new ResizeObserver(() => this.remember()).observe(this.node);
  }

  toggle(): void {
    if (this.isAttached) {
      Widget.detach(this);
      (this.returnTo as HTMLElement | null)?.focus();
      return;
    }
    this.returnTo = document.activeElement;
    const { left, top, width, height } =
      JSON.parse(localStorage.getItem(STORAGE_KEY) ?? 'null') ?? FIRST_PLACE;
    Object.assign(this.node.style, { width: `${width}px`, height: `${height}px` });
    this.moveTo(left, top);
    Widget.attach(this, document.body);
  }

  protected render(): React.JSX.Element {
    const drag = ({ buttons, movementX, movementY }: React.PointerEvent) =>
      buttons && this.moveTo(this.node.offsetLeft + movementX, this.node.offsetTop + movementY);
    return (
      <ServicesContext.Provider value={this.services}>
        <div
          className="ml-contents"
          role="presentation"
          ref={drawn => drawn && focusInput(drawn)}
          onKeyDown={({ key }) => key === 'Escape' && this.toggle()}
        >
          <div className="ml-header">
            <strong
              className="ml-grow ml-handle"
              onPointerDown={event => event.currentTarget.setPointerCapture(event.pointerId)}
              onPointerMove={drag}
            >
              Quick ask
            </strong>
            <IconButton icon={closeIcon} label="Close" onClick={() => this.toggle()} />
          </div>
          <ChatView />
        </div>
      </ServicesContext.Provider>
    );
  }

  private moveTo(left: number, top: number): void {
    const within = (value: number, room: number) =>
      `${Math.max(0, Math.min(value, room - LEAST_SHOWING_PX))}px`;
    Object.assign(this.node.style, {
      left: within(left, innerWidth),
      top: within(top, innerHeight),
    });
  }

  private remember(): void {
    if (this.isAttached) {
      const { left, top, width, height } = this.node.getBoundingClientRect();
      localStorage.setItem(STORAGE_KEY, JSON.stringify({ left, top, width, height }));
    }
  }
}
