// The camera that all panels share.

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const along = (point, direction, length) => point.map((at, axis) => at + direction[axis] * length);
const most = (values) => values.reduce((a, b) => Math.max(a, b));
const radians = (degrees) => (degrees * Math.PI) / 180;
const slope = Math.tan(radians(data.viewAngle / 2));
const view = { focus: [0, 0, 0], azimuth: 0, elevation: 0, distance: 1, framed: "home" };

// Right, up and back, as Camera.axes has them.
function axes() {
  const [turn, tilt] = [radians(view.azimuth), radians(view.elevation)];
  const [x, z, sin, cos] = [Math.sin(turn), -Math.cos(turn), Math.sin(tilt), Math.cos(tilt)];
  return [[-z, 0, x], [-x * sin, cos, -z * sin], [x * cos, sin, z * cos]];
}

// Fits the whole level into a picture, from the angles that `view.framed` names.
function frame(aspect) {
  [view.azimuth, view.elevation] = data.angles[view.framed];
  view.focus = data.focus[view.framed];
  const seen = data.extent.map((point) => axes().map((axis) => dot(along(point, view.focus, -1), axis)));
  view.distance = most(seen.map(([x, y, z]) => Math.max(Math.abs(x) / aspect / data.fill[0], Math.abs(y) / data.fill[1]) / slope + z));
}

// Four rows that take a point to clip space.
function projection(aspect) {
  const [right, up, back] = axes();
  const eye = along(view.focus, back, view.distance);
  const row = (axis, factor, shift = 0) => [...axis.map((at) => at * factor), shift - factor * dot(axis, eye)];
  const near = view.distance / 20;
  return [row(right, 1 / slope / aspect), row(up, 1 / slope), row(back, -1, -2 * near), row(back, -1)];
}
