// Recast and Detour, for benchmarks/navmesh.py. Each line of input is a job in JSON, and gets a line of JSON in reply.
// One process serves them all, so that the WebAssembly is warm. Arrays come in files, as their bytes.
import fs from "node:fs";
import readline from "node:readline";
import * as recast from "recast-navigation";
import { generateTiledNavMesh } from "recast-navigation/generators";

const MOST_POINTS = 256; // This and the next are the package's defaults.
const MOST_NODES = 2048;
const REACH = [0.1, 1, 0.1]; // Metres round an end in which its polygon is looked for.

const read = (Type, path) => new Type(new Uint8Array(fs.readFileSync(path)).buffer);

function timed(work) {
  const began = performance.now();
  const result = work();
  return [result, (performance.now() - began) / 1000];
}

function build({ vertices, faces, config, mesh }) {
  const triangles = [read(Float32Array, vertices), read(Uint32Array, faces)];
  const [built, seconds] = timed(() => generateTiledNavMesh(...triangles, config));
  if (!built.success) throw new Error(built.error);
  fs.writeFileSync(mesh, recast.exportNavMesh(built.navMesh));
  built.navMesh.destroy();
  return { seconds };
}

// The package's computePath allocates its buffers for each route. This makes the same calls with one set of them.
function router(query) {
  const { Raw } = recast;
  const filter = query.defaultFilter.raw;
  const [first, last, count] = [new Raw.UnsignedIntRef(), new Raw.UnsignedIntRef(), new Raw.IntRef()];
  const [nearest, isOver] = [new Raw.Vec3(), new Raw.BoolRef()];
  const [corridor, polygons] = [new recast.UnsignedIntArray(), new recast.UnsignedIntArray()];
  const [points, flags] = [new recast.FloatArray(), new recast.UnsignedCharArray()];
  points.resize(3 * MOST_POINTS);
  flags.resize(MOST_POINTS);
  polygons.resize(MOST_POINTS);

  function find([start, goal]) {
    query.raw.findNearestPoly(start, REACH, filter, first, nearest, isOver);
    query.raw.findNearestPoly(goal, REACH, filter, last, nearest, isOver);
    query.raw.findPath(first.value, last.value, start, goal, filter, corridor.raw, MOST_POINTS);
    query.raw.findStraightPath(start, goal, corridor.raw, points.raw, flags.raw, polygons.raw, count, MOST_POINTS, 0);
  }

  // In plan. It is null if the route stops short of its goal.
  function length(ends) {
    find(ends);
    if (!last.value || corridor.get(corridor.size - 1) !== last.value) return null;
    let metres = 0;
    for (let at = 3; at < 3 * count.value; at += 3) {
      metres += Math.hypot(points.get(at) - points.get(at - 3), points.get(at + 2) - points.get(at - 1));
    }
    return metres;
  }
  return { find, length };
}

function route({ mesh, ends }) {
  const { navMesh } = recast.importNavMesh(read(Uint8Array, mesh));
  const query = new recast.NavMeshQuery(navMesh, { maxNodes: MOST_NODES });
  const { find, length } = router(query);
  const lengths = ends.map(length);
  const [, seconds] = timed(() => ends.forEach(find));
  query.destroy();
  navMesh.destroy();
  return { seconds, lengths };
}

await recast.init();
for await (const line of readline.createInterface({ input: process.stdin })) {
  const { job, ...given } = JSON.parse(line);
  console.log(JSON.stringify({ build, route }[job](given)));
}
