// The mouse and fingers. Where there is a page to scroll, the wheel and an upright swipe are left to do that.

const HINTS = {
  mouse: { still: "Drag to orbit, Shift-drag to pan, scroll to zoom.", scrolls: "Drag to orbit, Shift-drag to pan, Ctrl+scroll to zoom." },
  touch: { still: "One finger orbits. Two fingers pan. Pinch to zoom.", scrolls: "One finger sideways orbits. Two fingers pan. Pinch to zoom." },
};
const isInNotebook = window !== top && !data.views; // A report's frame has views.
const coarsePointer = matchMedia("(pointer: coarse)");
const canScroll = () => isInNotebook || byId("sheet").scrollHeight > byId("sheet").clientHeight + 1;

function chooseGestures() {
  const mode = canScroll() ? "scrolls" : "still";
  document.body.dataset.mode = mode;
  byId("hint").textContent = HINTS[coarsePointer.matches ? "touch" : "mouse"][mode];
}

// A frame that keeps the focus swallows the notebook's shortcuts. The listener is in notebook.py.
// It goes at the start of a drag, which may end outside the frame, and stays while there is selected text to copy.
function giveFocusBack() {
  const ask = () => parent.postMessage("unwalk: take the focus", "*");
  addEventListener("mousedown", (event) => event.target.matches("canvas") && setTimeout(ask));
  addEventListener("mouseup", () => getSelection().isCollapsed && ask());
}

function listen(canvas) {
  const pointers = new Map();
  const metresPerPixel = () => (2 * slope * view.distance) / canvas.clientHeight;
  const panned = (x, y) => along(along(view.focus, axes()[0], x * metresPerPixel()), axes()[1], -y * metresPerPixel());
  canvas.oncontextmenu = (event) => event.preventDefault();
  // Two fingers never scroll the page, even where one does.
  canvas.addEventListener("touchmove", (event) => event.touches.length > 1 && event.cancelable && event.preventDefault(), { passive: false });
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  };
  canvas.onpointermove = (event) => {
    if (!event.buttons) pointers.delete(event.pointerId); // It was let go outside the frame.
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    pointers.set(event.pointerId, event);
    if (other) {
      const apart = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
      redraw({ framed: null, focus: panned(-dx / 2, -dy / 2), distance: (view.distance * apart(last)) / apart(event) });
    } else if (event.shiftKey || event.buttons > 1) {
      redraw({ framed: null, focus: panned(-dx, -dy) });
    } else {
      const elevation = Math.min(Math.max(view.elevation + dy / 4, 2), 89);
      redraw({ framed: null, azimuth: view.azimuth - dx / 3, elevation });
    }
  };
  canvas.onwheel = (event) => {
    if (canScroll() && !event.ctrlKey && !event.metaKey) return; // A pinch on a trackpad comes with Ctrl.
    event.preventDefault();
    const factor = Math.exp(Math.min(Math.max(event.deltaY * (event.deltaMode ? 30 : 1), -200), 200) / 600);
    const [x, y] = [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
    const pointed = panned(x * (1 - factor), y * (1 - factor));
    // Slid along the line of sight to the old height, so that zooming in ends on the ground under the pointer.
    const slide = view.elevation > 20 ? (view.focus[1] - pointed[1]) / axes()[2][1] : 0;
    redraw({ framed: null, focus: along(pointed, axes()[2], slide), distance: view.distance * factor - slide });
  };
}
