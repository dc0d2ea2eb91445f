// The page: its panels, the camera that they share, and the mouse.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const along = (point, direction, length) => point.map((at, axis) => at + direction[axis] * length);
const most = (values) => values.reduce((a, b) => Math.max(a, b));
const radians = (degrees) => (degrees * Math.PI) / 180;
const slope = Math.tan(radians(data.viewAngle / 2));
const view = { focus: [0, 0, 0], azimuth: 0, elevation: 0, distance: 1, framed: "home" };
const UNCUT = { plane: 1e30, parts: [] };
const dimmed = data.cutaway?.dimmed ?? 1;
let painter, waiting, playing;

async function unpack({ shapes, bytes }) {
  const packed = new Blob([Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0))]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("deflate"));
  const steps = new Uint32Array(await new Response(stream).arrayBuffer());
  let next = 0;
  return shapes.map(([rows, columns]) => {
    const words = new Uint32Array(rows * columns);
    for (let column = 0; column < columns; column++) {
      for (let row = 0, sum = 0; row < rows; row++) words[row * columns + column] = sum = (sum + steps[next++]) >>> 0;
    }
    return words;
  });
}

// Text only ever goes in as text.
function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function addEntry(legend, [color, text]) {
  const line = add(legend, "div");
  add(line, "i").style.background = color;
  line.append(text);
  return line;
}

function makePart(part, arrays, lift = 0) {
  for (const key of ["points", "indices", "colors", "uv", "texture"]) part[key] = arrays[part[key]] ?? null;
  return { ...part, lift, points: new Float32Array(part.points.buffer) };
}

function makePanel(fields, arrays) {
  const section = add(document.querySelector("main"), "section");
  section.style.background = `linear-gradient(${data.colors.sky}, ${data.colors.horizon})`;
  const canvas = add(section, "canvas");
  const header = add(section, "header");
  const [words, legend] = [add(header, "div", "card status"), add(header, "div", "card legend")];
  add(section, "div", "card footnote", fields.footnote);
  if (fields.title) add(add(words, "div"), "b", "", fields.title);
  if (fields.status) add(words, "div", "", fields.status);
  for (const entry of fields.legend) addEntry(legend, entry);
  const cutEntry = fields.cuts.length ? addEntry(legend, fields.cutEntry) : null;
  if (fields.scale) {
    add(legend, "div", "", fields.scale[0]);
    add(legend, "div", "bar").style.background = `linear-gradient(to right, ${data.colors.ramp})`;
    const ends = add(legend, "div", "ends");
    for (const text of fields.scale.slice(1)) add(ends, "span", "", text);
  }
  const parts = fields.parts.map((part) => makePart(part, arrays));
  const cuts = fields.cuts.map(({ plane, parts }) => ({ plane, parts: parts.map((part) => makePart(part, arrays, plane)) }));
  const cells = parts.find((part) => part.name === "cells");
  const replay = fields.replay && new Replay(fields.replay, arrays, cells);
  const film = fields.film && new Film(fields.film, arrays, cells, (part) => makePart(part, arrays));
  film?.go(film.opensAt);
  parts.push(...(film?.parts ?? []));
  const [progress, cutWords] = [(replay || film) && add(words, "div"), cutEntry && add(words, "div")];
  return { canvas, footnote: fields.footnote, parts, replay, film, progress, cuts, cutEntry, cutWords };
}

// Right, up and back, as Camera.axes has them.
function axes() {
  const [turn, tilt] = [radians(view.azimuth), radians(view.elevation)];
  const [x, z, sin, cos] = [Math.sin(turn), -Math.cos(turn), Math.sin(tilt), Math.cos(tilt)];
  return [[-z, 0, x], [-x * sin, cos, -z * sin], [x * cos, sin, z * cos]];
}

function frame(width, height) {
  const aspect = width / height;
  [view.azimuth, view.elevation] = data.angles[view.framed];
  view.focus = data.focus[view.framed];
  const seen = data.extent.map((point) => axes().map((axis) => dot(along(point, view.focus, -1), axis)));
  const flat = seen.map(([x, y, z]) => [x / slope / aspect, y / slope, z]);
  view.distance = most(flat.map(([x, y, z]) => Math.max(Math.abs(x) / data.fill[0], Math.abs(y) / data.fill[1]) + z));
  const legend = document.querySelector(".legend");
  if (!legend.offsetWidth || !legend.hasChildNodes()) return;
  const box = legend.getBoundingClientRect();
  clearOf([(2 * box.left) / width - 1, 1 - (2 * box.bottom) / height], flat, aspect);
}

// Slides the level out from under the legend, as clear_of in camera.py does.
function clearOf(corner, seen, aspect) {
  const [fill, shares] = [data.fill[0], Array.from({ length: 9 }, (_, at) => at / 8)];
  for (let slide = 0; ; slide += data.slide.step) {
    const distance = Math.max(view.distance, most(seen.map(([x, , z]) => (fill * z - x) / (fill - slide))));
    const offsets = seen.map(([x, y, z]) => [(x - slide * distance) / (distance - z) - corner[0], y / (distance - z) - corner[1]]);
    if (slide >= data.slide.most || shares.some((share) => offsets.every(([x, y]) => share * x + (1 - share) * y <= 0))) {
      return Object.assign(view, { distance, focus: along(view.focus, axes()[0], slide * distance * slope * aspect) });
    }
  }
}

// Four rows that take a point to clip space.
function projection(aspect) {
  const [right, up, back] = axes();
  const eye = along(view.focus, back, view.distance);
  const row = (axis, factor, shift = 0) => [...axis.map((at) => at * factor), shift - factor * dot(axis, eye)];
  const near = view.distance / 20;
  return [row(right, 1 / slope / aspect), row(up, 1 / slope), row(back, -1, -2 * near), row(back, -1)];
}

function drawPanel({ canvas, footnote, parts, replay, film, cuts }, withCompass) {
  const [width, height, density] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
  if (!width || !height) return;
  if (view.framed) frame(width, height);
  const rows = projection(width / height);
  const project = (...point) => {
    const [x, y, , w] = rows.map((row) => dot(row, point) + row[3]);
    return w > view.distance / 20 && [((1 + x / w) * width) / 2, ((1 - y / w) * height) / 2];
  };
  const { plane, parts: closing } = cuts[view.notch] ?? UNCUT;
  const isHeldBack = (part) => replay && replay.step < replay.steps && part.name.startsWith("route");
  const shown = [...parts.filter((part) => !isHeldBack(part)), ...closing];
  const isStroke = (part) => part.on_top && part.corners < 3; // WebGL has no wide lines.
  Object.assign(canvas, { width: Math.round(width * density), height: Math.round(height * density) });
  if (!painter || painter.gl.isContextLost()) painter = new Painter();
  const pen = canvas.getContext("2d");
  const painted = shown.filter((part) => !isStroke(part));
  pen.drawImage(painter.paint(painted, rows.flat(), canvas.width, canvas.height, plane, dimmed), 0, 0);
  pen.scale(density, density);
  replay?.label(pen, project, view, [width, height], data.colors.ink, plane);
  film?.label(pen, project, data.colors.ink, plane, dimmed);
  for (const part of shown.filter(isStroke)) {
    stroke(pen, part, project, part.opacity, (y) => y <= plane + part.leeway);
    stroke(pen, part, project, part.opacity * dimmed, (y) => y > plane + part.leeway);
  }
  if (withCompass) drawCompass(pen, footnote ? width - 46 : 46, height - 42);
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

function drawCompass(pen, x, y) {
  const [right, up, back] = axes().map((row) => row.map((part, axis) => part * data.compass[axis]));
  Object.assign(pen, { lineWidth: 2, font: "600 10px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  for (const axis of [0, 1, 2].sort((a, b) => back[a] - back[b])) {
    const length = axis === 1 && back[1] > 0.62 ? 17 : 31;
    const tip = [x + length * right[axis], y - length * up[axis]];
    pen.strokeStyle = pen.fillStyle = data.colors.axes[axis];
    pen.stroke(new Path2D(`M${x} ${y}L${tip}`));
    pen.beginPath();
    pen.arc(...tip, 8, 0, 2 * Math.PI);
    pen.fill();
    pen.fillStyle = "white";
    pen.fillText("XYZ"[axis], ...tip);
  }
}

function redraw(changes) {
  Object.assign(view, changes);
  waiting ??= requestAnimationFrame(() => {
    waiting = undefined;
    try {
      panels.forEach((panel, at) => drawPanel(panel, at === 0));
      document.body.dataset.frames = +(document.body.dataset.frames ?? 0) + 1;
    } catch (error) {
      document.querySelector(".status").textContent = error.message;
    }
  });
}

function listen(canvas) {
  const pointers = new Map();
  const metresPerPixel = () => (2 * slope * view.distance) / canvas.clientHeight;
  const panned = (x, y) => along(along(view.focus, axes()[0], x * metresPerPixel()), axes()[1], -y * metresPerPixel());
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  };
  canvas.onpointermove = (event) => {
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
    if (window !== top && !document.hasFocus()) return; // In a notebook the wheel scrolls, until the view is clicked.
    event.preventDefault();
    const factor = Math.exp(Math.min(Math.max(event.deltaY * (event.deltaMode ? 30 : 1), -200), 200) / 600);
    const [x, y] = [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
    const pointed = panned(x * (1 - factor), y * (1 - factor));
    // Slid along the line of sight to the old height, so that zooming in ends on the ground under the pointer.
    const slide = view.elevation > 20 ? (view.focus[1] - pointed[1]) / axes()[2][1] : 0;
    redraw({ framed: null, focus: along(pointed, axes()[2], slide), distance: view.distance * factor - slide });
  };
}

// One slider drives every search. A shorter one rests at its end.
function wireReplays(searches) {
  const [slider, button] = [byId("step"), byId("play")];
  const steps = most(searches.map(({ replay }) => replay.steps));
  const go = (step) => {
    slider.value = step;
    for (const { replay, progress } of searches) progress.textContent = replay.go(Math.min(step, replay.steps));
    redraw();
  };
  const stop = () => {
    playing = clearInterval(playing);
    button.textContent = "Play";
  };
  byId("hint").hidden = true;
  button.hidden = slider.hidden = false;
  slider.max = steps;
  slider.oninput = () => (stop(), go(+slider.value));
  button.onclick = () => {
    if (playing) return stop();
    if (+slider.value === steps) go(0);
    button.textContent = "Pause";
    playing = setInterval(() => {
      go(Math.min(+slider.value + Math.ceil(steps / 300), steps));
      if (+slider.value === steps) stop();
    }, steps < 60 ? 300 : 50);
  };
  go(most(searches.map(({ replay }) => replay.step)));
}

// One slider cuts every panel. The keys step from storey to storey.
function wireCutaway({ words, storeys, first }) {
  const slider = byId("cut");
  const go = (notch) => {
    slider.value = notch;
    slider.setAttribute("aria-valuetext", words[notch] || "whole");
    for (const { cuts, cutEntry, cutWords } of panels) {
      cutWords.textContent = words[notch];
      cutEntry.hidden = !cuts[notch]?.parts.some((part) => part.corners === 3);
    }
    redraw({ notch });
  };
  byId("cutaway").hidden = false;
  byId("hint").textContent += " Up and Down change storey.";
  slider.max = words.length - 1;
  slider.oninput = () => go(+slider.value);
  addEventListener("keydown", (event) => {
    const up = { ArrowUp: true, PageUp: true, ArrowDown: false, PageDown: false }[event.key];
    if (up === undefined || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    event.preventDefault();
    go((up ? storeys.find((notch) => notch > view.notch) : storeys.findLast((notch) => notch < view.notch)) ?? view.notch);
  });
  go(first);
}

const arrays = await unpack(data.arrays);
const panels = data.panels.map((fields) => makePanel(fields, arrays));
document.querySelector("main").style.gridTemplateColumns = `repeat(${data.columns}, 1fr)`;
if (panels.length > 1) document.body.style.fontSize = "11px";
if (window !== top) byId("hint").textContent = "Drag to orbit, Shift-drag to pan; click, then scroll to zoom.";
for (const name of ["home", "top"]) byId(name).onclick = () => redraw({ framed: name });
for (const panel of panels) listen(panel.canvas);
if (panels.some((panel) => panel.replay)) wireReplays(panels.filter((panel) => panel.replay));
else if (panels.some((panel) => panel.film)) wireFilms(panels.filter((panel) => panel.film));
if (data.cutaway) wireCutaway(data.cutaway);
new ResizeObserver(() => redraw()).observe(document.querySelector("main"));
