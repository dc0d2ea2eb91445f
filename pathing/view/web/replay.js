// A search, step by step: what replay.py and labels.py do for the window.

// Here a cell is known by the number of its texel.
const FIELDS = 6; // An event is its cell, whether it closes it, the way to its parent along X and Z, G and H.

// Whether the picture has something else at a point than this colour in some light. Off the picture, it has not.
function isCovered({ width, height, data: bytes }, at, texel) {
  const [x, y] = at.map((side) => Math.floor(side * devicePixelRatio));
  if (x < 0 || y < 0 || x >= width || y >= height) return false;
  const shares = [0, 1, 2].map((channel) => bytes[4 * (y * width + x) + channel] / ((texel >> (8 * channel)) & 255));
  return Math.min(...shares) < 0.65 || Math.max(...shares) - Math.min(...shares) > 0.05;
}

class Replay {
  constructor(fields, arrays, cells) {
    Object.assign(this, fields, { cells, plain: cells.texture, route: arrays[fields.route] });
    this.events = new Int32Array(arrays[fields.events].buffer);
    this.middles = new Float32Array(arrays[fields.middles].buffer);
    this.spans = new Float32Array(arrays[fields.spans].buffer); // From each event's cell up to the surface over it.
    this.count = this.events.length / FIELDS;
    this.closings = [];
    for (let event = 0; event < this.count; event++) if (this.events[event * FIELDS + 1]) this.closings.push(event);
    this.steps = this.closings.length;
  }

  // Colours the cells, and returns the words for the status.
  go(step) {
    const { events, steps } = this;
    const [open, closed, current, onRoute] = this.texels;
    const texture = (this.cells.texture = this.plain.slice());
    this.step = step;
    this.latest = new Map();
    for (let event = 0; event < (this.closings[step] ?? this.count); event++) {
      this.latest.set(events[event * FIELDS], event);
    }
    let closedCount = 0;
    for (const [cell, event] of this.latest) {
      texture[cell] = events[event * FIELDS + 1] ? closed : open;
      closedCount += events[event * FIELDS + 1];
    }
    if (step === steps && this.route.length) for (const cell of this.route) texture[cell] = onRoute;
    else if (step) texture[events[this.closings[step - 1] * FIELDS]] = current;
    const [at, all, opened, done] = [step, steps, this.latest.size - closedCount, closedCount].map((n) => n.toLocaleString("en"));
    return `step ${at} of ${all}: ${opened} open, ${done} closed`;
  }

  // Writes in each cell that is in view, in a frame where the cell is 100 across and the text is upright.
  // Labels lie over the picture, so those of cells that are above the cut, or behind a floor, are left out.
  label(pen, project, view, [width, height], ink, plane) {
    const quarter = (Math.round(view.azimuth / 90) * Math.PI) / 2;
    const [cos, sin] = [Math.cos(quarter) * this.width, Math.sin(quarter) * this.width];
    const [forArrow, forF, forAll] = this.room;
    const seen = [];
    const picture = data.cutaway && pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
    for (const event of this.latest.values()) {
      if (this.spans[2 * event] > plane || this.spans[2 * event + 1] < plane) continue;
      const [x, y, z] = this.middles.subarray(3 * event, 3 * event + 3);
      const at = project(x, y, z);
      if (!at || Math.abs(at[0] / width - 0.5) > 0.7 || Math.abs(at[1] / height - 0.5) > 0.7) continue;
      if (picture && isCovered(picture, at, this.cells.texture[this.events[event * FIELDS]])) continue;
      const ends = [project(x + cos / 100, y, z + sin / 100), project(x + sin / 100, y, z - cos / 100)];
      if (!ends[0] || !ends[1]) continue;
      const frame = [...ends.flatMap((end) => [end[0] - at[0], end[1] - at[1]]), ...at];
      const pixels = 100 * Math.sqrt(Math.abs(frame[0] * frame[3] - frame[1] * frame[2]));
      if (pixels >= forArrow) seen.push({ event, frame, pixels });
    }
    const room = seen.map((one) => one.pixels).sort((a, b) => a - b)[seen.length >> 1];
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    const hasAll = room >= forAll && !this.isSole;
    if (!(room >= (this.isSole ? forF : forAll))) {
      Object.assign(pen, { font: "13px system-ui, sans-serif", fillStyle: ink });
      pen.fillText(this.hint, width / 2, height - 9);
    }
    const write = (value, x, y, size, widest) => {
      const text = value < 0 ? "\u221e" : `${value}`;
      pen.font = `600 ${Math.min(size, widest / (0.62 * text.length))}px system-ui, sans-serif`;
      pen.fillText(text, x, y, widest);
    };
    const arrow = new Path2D("M.5 0L.05 .27V.07H-.5V-.07H.05V-.27Z");
    for (const { event, frame } of seen) {
      const [, , dx, dz, g, h] = this.events.subarray(event * FIELDS, (event + 1) * FIELDS);
      const f = g < 0 || h < 0 ? -1 : g + h;
      pen.save();
      pen.transform(...frame);
      pen.fillStyle = ink;
      if (hasAll) [[g, -16, -28, 29, 56], [h, 16, 32, 29, 56], [f, 0, 2, 36, 84]].forEach((one) => write(...one));
      else if (room >= forF) write(f, 0, -12, 46, 86);
      if (dx || dz) {
        const [right, down, length] = hasAll ? [29, -30, 25] : room >= forF ? [0, 25, 32] : [0, 0, 62];
        pen.translate(right, down);
        pen.rotate(quarter - Math.atan2(dz, dx));
        pen.scale(length, length);
        pen.fillStyle = this.arrow;
        pen.fill(arrow);
      }
      pen.restore();
    }
  }
}
