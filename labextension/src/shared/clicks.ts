const BLOCK_MS = 800;

/**
 * Cover the pointer's position for a moment. Call it for a click that removes or shifts rows, so
 * that the second half of a slow double click cannot act on the row that slides into its place.
 */
export function blockRepeatClick(event: {
  clientX: number;
  clientY: number;
  detail: number;
}): void {
  const isFromKeyboard = event.detail === 0;
  if (!isFromKeyboard) {
    const cover = document.body.appendChild(document.createElement('div'));
    cover.className = 'ml-click-cover';
    Object.assign(cover.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
    cover.addEventListener('mousedown', press => press.preventDefault()); // keeps the focus
    setTimeout(() => cover.remove(), BLOCK_MS);
  }
}
