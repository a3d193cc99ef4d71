import type { Workbench } from '../workbench/workbench';

const ATTRIBUTE = 'data-mindlake-place';

/** A click in the output of a magic or a widget opens its place. With a modifier it only selects. */
export function followPlaces(workbench: Workbench): void {
  const follow = (event: MouseEvent) => {
    const marked = event.target instanceof Element && event.target.closest(`.mlo [${ATTRIBUTE}]`);
    if (!marked || event.shiftKey || event.ctrlKey || event.metaKey) {
      return;
    }
    // Neither the browser nor Jupyter is to follow the plain address as well.
    event.preventDefault();
    marked.removeAttribute('data-commandlinker-command');
    void workbench.open(JSON.parse(marked.getAttribute(ATTRIBUTE)!));
  };
  document.addEventListener('click', follow, { capture: true });
}
