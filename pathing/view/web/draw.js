// Draws the panels and the compass, once for each frame in which something changed.

const UNCUT = { plane: 1e30, parts: [] };
const dimmed = data.cutaway?.dimmed ?? 1;
let painter, waiting;

function redraw(changes) {
  Object.assign(view, changes);
  waiting ??= requestAnimationFrame(() => {
    waiting = undefined;
    try {
      panels.forEach(drawPanel);
      drawCompass(byId("compass"));
      document.body.dataset.frames = +(document.body.dataset.frames ?? 0) + 1;
    } catch (error) {
      document.querySelector(".status").textContent = error.message;
    }
  });
}

// Clears a canvas, which gets a pixel for each of the screen's. Its pen measures in the page's.
function freshPen(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(canvas.width / canvas.clientWidth, canvas.height / canvas.clientHeight);
  return pen;
}

function drawPanel({ canvas, parts, replay, film, cuts }) {
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!width || !height) return;
  if (view.framed) frame(width / height);
  const rows = projection(width / height);
  const project = (...point) => {
    const [x, y, , w] = rows.map((row) => dot(row, point) + row[3]);
    return w > view.distance / 20 && [((1 + x / w) * width) / 2, ((1 - y / w) * height) / 2];
  };
  const { plane, parts: closing } = cuts[view.notch] ?? UNCUT;
  const isHeldBack = (part) => replay && replay.step < replay.steps && part.name.startsWith("route");
  const shown = [...parts.filter((part) => !isHeldBack(part)), ...closing];
  const isStroke = (part) => part.on_top && part.corners < 3; // WebGL has no wide lines.
  if (!painter || painter.gl.isContextLost()) painter = new Painter();
  const pen = freshPen(canvas);
  const painted = shown.filter((part) => !isStroke(part));
  pen.drawImage(painter.paint(painted, rows.flat(), canvas.width, canvas.height, plane, dimmed), 0, 0, width, height);
  replay?.label(pen, project, view, [width, height], data.colors.ink, plane);
  film?.label(pen, project, data.colors.ink);
  for (const part of shown.filter(isStroke)) {
    stroke(pen, part, project, part.opacity, (y) => y <= plane + part.leeway);
    stroke(pen, part, project, part.opacity * dimmed, (y) => y > plane + part.leeway);
  }
}

// Draws those of a part's lines or dots whose height is wanted.
function stroke(pen, { points, indices, colors, corners, width }, project, opacity, isWanted) {
  const paths = new Map();
  for (let at = 0; at < indices.length; at += corners) {
    if (!isWanted(points[3 * indices[at] + 1])) continue;
    const ends = [indices[at], indices[at + corners - 1]].map((end) => project(...points.subarray(3 * end, 3 * end + 3)));
    if (!ends[0] || !ends[1]) continue;
    const color = colors[indices[at]];
    if (!paths.has(color)) paths.set(color, new Path2D());
    paths.get(color).moveTo(...ends[0]);
    paths.get(color).lineTo(ends[1][0] + 0.01, ends[1][1]);
  }
  Object.assign(pen, { lineWidth: width, lineCap: "round" });
  for (const [color, path] of paths) {
    pen.strokeStyle = `rgb(${color & 255} ${(color >> 8) & 255} ${(color >> 16) & 255} / ${opacity})`;
    pen.stroke(path);
  }
}

function drawCompass(canvas) {
  const pen = freshPen(canvas);
  const [x, y] = [canvas.clientWidth / 2, canvas.clientHeight / 2];
  const [right, up, back] = axes().map((row) => row.map((part, axis) => part * data.compass[axis]));
  Object.assign(pen, { lineWidth: 2, font: "600 9px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  for (const axis of [0, 1, 2].sort((a, b) => back[a] - back[b])) {
    const length = axis === 1 && back[1] > 0.62 ? 5 : 16;
    const tip = [x + length * right[axis], y - length * up[axis]];
    pen.strokeStyle = pen.fillStyle = data.colors.axes[axis];
    pen.stroke(new Path2D(`M${x} ${y}L${tip}`));
    pen.beginPath();
    pen.arc(...tip, 6, 0, 2 * Math.PI);
    pen.fill();
    pen.fillStyle = "white";
    pen.fillText("XYZ"[axis], ...tip);
  }
}
