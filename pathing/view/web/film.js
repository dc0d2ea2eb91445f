// A simulation's run: agents and doors move along their tracks, and cells shut under the doors.

const MOST_NAMED = 40; // Agents. More have no names over them, and trails that fade.
const TRAIL_SECONDS = 2;
const MOST_TRAILED = 2000;

class Film {
  constructor(fields, arrays, cells, makePart) {
    Object.assign(this, fields, { cells, plain: cells.texture, tracks: new Int32Array(arrays[fields.tracks].buffer) });
    this.shut = fields.shut.map(([time, texels]) => [time, arrays[texels]]);
    this.movers = fields.movers.map((mover) => ({ ...mover, part: makePart(mover.part) }));
    for (const mover of this.movers) mover.rest = mover.part.points;
    this.parts = this.movers.map((mover) => mover.part);
    this.stride = this.tracks.length / this.times.length;
    this.duration = this.times.at(-1);
  }

  // Where a track is at a frame, which need not be a whole number.
  at(track, frame) {
    const [before, after] = [Math.floor(frame), Math.ceil(frame)].map((row) => row * this.stride + 3 * track);
    const between = (axis) => this.tracks[before + axis] + (this.tracks[after + axis] - this.tracks[before + axis]) * (frame % 1);
    return [0, 1, 2].map((axis) => between(axis) * this.unit);
  }

  frameAt(time) {
    const next = this.times.findIndex((other) => other > time);
    if (next <= 0) return next ? this.times.length - 1 : 0;
    return next - 1 + (time - this.times[next - 1]) / (this.times[next] - this.times[next - 1]);
  }

  // Moves everything, and returns the words for the status.
  go(time) {
    Object.assign(this, { time, frame: this.frameAt(time) });
    for (const { part, rest, first, count } of this.movers) {
      const [points, each] = [(part.points = new Float32Array(rest.length)), rest.length / count];
      for (let own = 0; own < count; own++) {
        const offset = this.at(first + own, this.frame);
        for (let at = own * each; at < (own + 1) * each; at++) points[at] = rest[at] + offset[at % 3];
      }
    }
    const shut = this.shut.findLast(([from]) => from <= time);
    if (shut !== this.lastShut) {
      this.cells.texture = this.plain.slice();
      for (const texel of (this.lastShut = shut)[1]) this.cells.texture[texel] = 0;
    }
    const [arrived, all] = [this.arrivals.filter((arrival) => arrival <= time + 1e-4).length, this.cast.length];
    return `${time.toFixed(1)} of ${this.duration.toFixed(1)} s: ${arrived.toLocaleString("en")} of ${all.toLocaleString("en")} arrived`;
  }

  // Trails and names lie over the picture. Those above the cut are dimmed.
  label(pen, project, ink, plane, dimmed) {
    const areFew = this.cast.length <= MOST_NAMED;
    const since = areFew && this.keepsTrails ? 0 : Math.ceil(this.frameAt(this.time - TRAIL_SECONDS));
    pen.save();
    Object.assign(pen, { lineCap: "round", lineJoin: "round", font: "600 11px system-ui, sans-serif", textAlign: "center" });
    this.cast.slice(0, MOST_TRAILED).forEach(([color], agent) => {
      const path = new Path2D();
      for (let frame = since; frame < this.frame + 1; frame++) {
        const spot = project(...this.at(agent, Math.min(frame, this.frame)));
        if (spot) path.lineTo(...spot);
      }
      const isCutAway = this.at(agent, this.frame)[1] > plane;
      Object.assign(pen, { strokeStyle: color, lineWidth: areFew ? 2.5 : 1.5, globalAlpha: isCutAway ? 0.8 * dimmed : 0.8 });
      pen.stroke(path);
    });
    Object.assign(pen, { strokeStyle: "white", fillStyle: ink, lineWidth: 3, globalAlpha: 1, textBaseline: "bottom" });
    const written = [];
    (areFew ? this.cast : []).forEach(([, name], agent) => {
      const [x, y, z] = this.at(agent, this.frame);
      const spot = project(x, y + this.height, z);
      const half = Math.min(pen.measureText(name).width, 120) / 2;
      const covers = ([left, top, reach]) => Math.abs(left - spot[0]) < reach + half + 2 && Math.abs(top - spot[1]) < 12;
      if (!spot || written.some(covers)) return;
      written.push([...spot, half]);
      for (const write of [pen.strokeText, pen.fillText]) write.call(pen, name, spot[0], spot[1] - 3, 120);
    });
    pen.restore();
  }
}

// One slider and one clock drive every run, in real time. A shorter one rests at its end.
function wireFilms(runs) {
  const [slider, button] = [byId("step"), byId("play")];
  const duration = most(runs.map(({ film }) => film.duration));
  let time, ticking;
  const go = (to) => {
    slider.value = time = Math.min(to, duration);
    slider.setAttribute("aria-valuetext", `${time.toFixed(1)} seconds`);
    for (const { film, progress } of runs) progress.textContent = film.go(Math.min(time, film.duration));
    redraw();
  };
  const stop = () => {
    ticking = cancelAnimationFrame(ticking);
    button.textContent = "Play";
  };
  const tick = (last) => (ticking = requestAnimationFrame((now) => {
    go(time + Math.min(now - (last ?? now), 250) / 1000);
    if (time < duration) tick(now);
    else stop();
  }));
  byId("hint").hidden = true;
  button.hidden = slider.hidden = false;
  Object.assign(slider, { max: duration, step: "any", ariaLabel: "Time", oninput: () => (stop(), go(+slider.value)) });
  button.onclick = () => {
    if (ticking) return stop();
    if (time >= duration) go(0);
    button.textContent = "Pause";
    tick();
  };
  go(most(runs.map(({ film }) => film.opensAt)));
}
