// Makes the panels from the page's data. Their words stand beside the picture, never over it.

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

function makePart(part, arrays, lift = 0) {
  for (const key of ["points", "indices", "colors", "uv", "texture"]) part[key] = arrays[part[key]] ?? null;
  return { ...part, lift, points: new Float32Array(part.points.buffer) };
}

function makePanel(fields, arrays) {
  const section = add(document.querySelector("main"), "section");
  const header = add(section, "header");
  const canvas = add(section, "canvas");
  canvas.style.background = `linear-gradient(${data.colors.sky}, ${data.colors.horizon})`;
  const status = add(header, "div", "status");
  if (fields.title) add(status, "div", "title", fields.title);
  addLines(status, fields.status);
  addKey(header, fields.key);
  const parts = fields.parts.map((part) => makePart(part, arrays));
  const cuts = fields.cuts.map(({ plane, parts }) => ({ plane, parts: parts.map((part) => makePart(part, arrays, plane)) }));
  const cells = parts.find((part) => part.name === "cells");
  const replay = fields.replay && new Replay(fields.replay, arrays, cells);
  const film = fields.film && new Film(fields.film, arrays, cells, (part) => makePart(part, arrays));
  film?.go(film.opensAt);
  parts.push(...(film?.parts ?? []));
  const progress = (replay || film) && add(status, "div");
  return { canvas, parts, replay, film, progress, cuts };
}

// A line that is too long breaks between its phrases, if it has any.
function addLines(parent, text) {
  for (const line of text.split("\n").filter(Boolean)) {
    const row = add(parent, "div");
    for (const phrase of line.split(/(?<=\u00b7  )/)) add(row, "span", "phrase", phrase);
  }
}

// A key is lines of a legend, colour scales and footnotes. Returns the legend.
function addKey(parent, { entries, scales, footnotes }) {
  const legend = add(parent, "div", "legend");
  for (const entry of entries) addEntry(legend, entry);
  for (const [title, ...ends] of scales) {
    const scale = add(parent, "div", "scale", title);
    add(scale, "div", "bar").style.background = `linear-gradient(to right, ${data.colors.ramp})`;
    const row = add(scale, "div", "ends");
    for (const text of ends) add(row, "span", "", text);
  }
  for (const text of footnotes) addLines(add(parent, "div", "footnote"), text);
  return legend;
}

function addEntry(legend, [color, text]) {
  const line = add(legend, "div");
  if (color) add(line, "i").style.background = color;
  line.append(text);
  return line;
}
