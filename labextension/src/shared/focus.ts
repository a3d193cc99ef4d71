/** Focus the text box of the panel that holds `node`, or if it has none, the panel. */
export function focusInput(node: Element): void {
  const panel = node.closest<HTMLElement>('.ml-panel');
  (panel?.querySelector<HTMLElement>('[data-autofocus]') ?? panel)?.focus();
}
