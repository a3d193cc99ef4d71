// Python draws every widget, and escapes its text. This only shows the drawing and tracks the
// selection. Mindlake's JupyterLab extension opens the place that a click lands on.

const LEAST_DRAG = 6;

function render({ model, el }) {
  const marks = () => [...el.querySelectorAll('[data-mark]')];
  const numberOf = mark => Number(mark.dataset.mark);
  const highlight = () => {
    const selected = new Set(model.get('selected'));
    marks().forEach(mark => mark.classList.toggle('mlo-selected', selected.has(numberOf(mark))));
  };
  const draw = () => {
    el.innerHTML = model.get('html');
    highlight();
  };
  const select = numbers => {
    model.set('selected', numbers);
    model.save_changes();
  };

  el.addEventListener('click', event => {
    const mark = event.target.closest('[data-mark]');
    if (mark) {
      event.preventDefault();
      const [number, selected] = [numberOf(mark), model.get('selected')];
      const others = selected.filter(each => each !== number);
      const adds = event.shiftKey || event.ctrlKey || event.metaKey;
      select(!adds ? [number] : others.length < selected.length ? others : [...others, number]);
    }
  });
  el.addEventListener('keydown', event => {
    if (event.key === 'Enter' && event.target.matches('[data-mark]')) {
      event.target.dispatchEvent(new MouseEvent('click', event));
    }
  });
  el.addEventListener('pointerdown', start => {
    if (start.button === 0 && start.target.closest('svg')) {
      dragBand(start, el.querySelector('.mlo'), band =>
        select(
          marks()
            .filter(mark => isInside(mark, band))
            .map(numberOf),
        ),
      );
    }
  });
  // Or Jupyter would take a click with Shift for selecting cells.
  el.addEventListener('mousedown', event => event.shiftKey && event.stopPropagation());

  model.on('change:html', draw);
  model.on('change:selected', highlight);
  draw();
}

function dragBand(start, parent, onEnd) {
  const band = Object.assign(document.createElement('div'), { className: 'mlo-band' });
  const dragging = new AbortController();
  const move = ({ clientX, clientY }) => {
    const origin = parent.getBoundingClientRect();
    const [width, height] = [Math.abs(clientX - start.clientX), Math.abs(clientY - start.clientY)];
    Object.assign(band.style, {
      left: `${Math.min(clientX, start.clientX) - origin.left}px`,
      top: `${Math.min(clientY, start.clientY) - origin.top}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
    if (width + height > LEAST_DRAG) {
      parent.append(band);
    }
  };
  const end = () => {
    if (band.isConnected) {
      onEnd(band.getBoundingClientRect());
    }
    band.remove();
    dragging.abort();
  };
  addEventListener('pointermove', move, dragging);
  addEventListener('pointerup', end, dragging);
  addEventListener('pointercancel', end, dragging);
}

function isInside(mark, { left, right, top, bottom }) {
  const box = mark.getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  return left <= x && x <= right && top <= y && y <= bottom;
}

export default { render };
