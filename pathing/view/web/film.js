// A simulation's run: agents and doors move along their tracks, and cells shut under the doors.

const MOST_NAMED = 40; // Agents. More have no names over them, and trails that fade.
const TRAIL_SECONDS = 2;

class Film {
  constructor(fields, arrays, cells, makePart) {
    Object.assign(this, fields, { cells, plain: cells.texture, tracks: new Int32Array(arrays[fields.tracks].buffer) });
    this.shut = fields.shut.map(([time, texels]) => [time, arrays[texels]]);
    this.movers = fields.movers.map((mover) => ({ ...mover, part: makePart(mover.part) }));
    for (const mover of this.movers) mover.rest = mover.part.points;
    this.stride = this.tracks.length / this.times.length;
    this.duration = this.times.at(-1);
    this.areFew = this.cast.length <= MOST_NAMED;
    this.trails = this.makeTrails(arrays[fields.colors]);
    this.parts = [...this.movers.map((mover) => mover.part), this.trails];
  }

  // A part with every agent's whole trail, frame after frame. Each point has its frame as its U.
  makeTrails(agentColors) {
    const agents = this.cast.length;
    const count = agents * this.times.length;
    const points = new Float32Array(3 * count);
    const uv = new Float32Array(2 * count);
    for (let point = 0; point < count; point++) {
      uv[2 * point] = Math.floor(point / agents);
      points.set(this.at(point % agents, uv[2 * point]), 3 * point);
    }
    const colors = new Uint32Array(count).map((_, point) => agentColors[point % agents]);
    const indices = new Uint32Array(2 * (count - agents)).map((_, end) => (end >> 1) + (end % 2) * agents);
    const look = { opacity: 1, on_top: false, lift: this.trailLift, leeway: this.trailLift, thickness: this.areFew ? 3 : 1.5 };
    return { name: "trails", points, indices, corners: 2, colors, uv, texture: null, shape: [1, 1], ...look };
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
    const since = this.areFew && this.keepsTrails ? 0 : this.frameAt(time - TRAIL_SECONDS);
    this.trails.during = [since, this.frame];
    this.trails.range = [Math.floor(since), Math.ceil(this.frame)].map((frame) => 2 * this.cast.length * frame);
    const shut = this.shut.findLast(([from]) => from <= time);
    if (shut !== this.lastShut) {
      this.cells.texture = this.plain.slice();
      for (const texel of (this.lastShut = shut)[1]) this.cells.texture[texel] = 0;
    }
    const [arrived, all] = [this.arrivals.filter((arrival) => arrival <= time + 1e-4).length, this.cast.length];
    return `${time.toFixed(1)} of ${this.duration.toFixed(1)} s: ${arrived.toLocaleString("en")} of ${all.toLocaleString("en")} arrived`;
  }

  // Names lie over the picture.
  label(pen, project, ink) {
    if (!this.areFew) return;
    pen.save();
    Object.assign(pen, { font: "600 11px system-ui, sans-serif", textAlign: "center", textBaseline: "bottom" });
    Object.assign(pen, { strokeStyle: "white", fillStyle: ink, lineWidth: 3, lineJoin: "round" });
    const written = [];
    this.cast.forEach((name, agent) => {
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
