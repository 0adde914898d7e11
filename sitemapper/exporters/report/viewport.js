// Pan and zoom, by mouse, touch and buttons.

const viewport = (() => {
  const frame = byId("map");
  const layer = frame.appendChild(svg("g"));
  const pointers = new Map();
  let x = 0, y = 0, scale = 1, dragged = 0;

  const apply = () => layer.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);

  function zoom(factor, aroundX = frame.clientWidth / 2, aroundY = frame.clientHeight / 2) {
    const next = Math.min(Math.max(scale * factor, 0.03), 3);
    x = aroundX - ((aroundX - x) * next) / scale;
    y = aroundY - ((aroundY - y) * next) / scale;
    scale = next;
    apply();
  }

  function zoomAt(factor, event) {
    const box = frame.getBoundingClientRect();
    zoom(factor, event.clientX - box.left, event.clientY - box.top);
  }

  frame.addEventListener("wheel", event => {
    if (!event.ctrlKey && !event.metaKey) return; // plain scrolling belongs to the page
    event.preventDefault();
    zoomAt(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150), event);
  }, { passive: false });
  frame.addEventListener("pointerdown", event => { pointers.set(event.pointerId, event); dragged = 0; });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, event => pointers.delete(event.pointerId));
  addEventListener("pointermove", event => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find(pointer => pointer !== last);
    const apart = from => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) || 1;
    pointers.set(event.pointerId, event);
    dragged += Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
    if (other) return zoomAt(apart(event) / apart(last), other);
    x += event.clientX - last.clientX;
    y += event.clientY - last.clientY;
    apply();
  });
  frame.addEventListener("click", event => dragged > 5 && event.stopPropagation(), { capture: true });

  return {
    layer,
    zoom,
    panBy(dx, dy) {
      x += dx * scale;
      y += dy * scale;
      apply();
    },
    fit(branches, smallest = 0.03) {
      const width = branches.reduce((most, branch) => Math.max(most, branch.x + branch.width), 0) + 50;
      const height = branches.reduce((most, branch) => Math.max(most, branch.y), 0);
      scale = Math.max(Math.min(frame.clientWidth / width, frame.clientHeight / (height + 40), 1.1), smallest);
      x = Math.max((frame.clientWidth - width * scale) / 2, 0) + 25 * scale;
      y = (frame.clientHeight - height * scale) / 2;
      apply();
    },
    reveal(branch) {
      const [left, top] = [x + branch.x * scale, y + branch.y * scale];
      x += Math.max(Math.min(0, frame.clientWidth - 20 - left - branch.width * scale), 30 - left);
      if (top < 15 || top > frame.clientHeight - 15) y += frame.clientHeight / 2 - top;
      apply();
    },
  };
})();
