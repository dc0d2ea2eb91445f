// In a report's frame: shows the finding that the list asks for. It runs after page.js.

const FLIGHT = 700; // Milliseconds.
const [panel] = panels;
const levelParts = panel.parts;
const ownWords = add(document.querySelector(".status"), "div");
const ownEntries = add(legend, "span");
let flight;

function flyTo({ focus, radius, angles: [azimuth, elevation] }) {
  const { clientWidth: width, clientHeight: height } = panel.canvas;
  if (view.framed) frame(width / height);
  const distance = radius / slope / Math.min(width / height, 1);
  const from = { ...view };
  const turn = ((((azimuth - from.azimuth) % 360) + 540) % 360) - 180; // The short way round.
  const began = matchMedia("(prefers-reduced-motion: reduce)").matches ? -Infinity : performance.now();
  const step = () => {
    const time = Math.min((performance.now() - began) / FLIGHT, 1);
    const share = time * time * (3 - 2 * time);
    redraw({
      framed: null,
      focus: from.focus.map((at, axis) => at + share * (focus[axis] - at)),
      azimuth: from.azimuth + share * turn,
      elevation: from.elevation + share * (elevation - from.elevation),
      distance: from.distance * (distance / from.distance) ** share,
    });
    if (time < 1) flight = requestAnimationFrame(step);
    else land();
  };
  step();
}

function land() {
  cancelAnimationFrame(flight);
  document.body.dataset.flying = "no";
}

function showView(chosen) {
  cancelAnimationFrame(flight);
  chosen.made ??= chosen.parts.map((part) => makePart(part, arrays));
  panel.parts = [...levelParts.filter((part) => !chosen.without.includes(part.name)), ...chosen.made];
  ownWords.replaceChildren();
  add(ownWords, "div", "title", chosen.title);
  for (const line of chosen.lines.filter(Boolean)) add(ownWords, "div", "", line);
  ownEntries.replaceChildren();
  for (const [color, text, isUsual] of chosen.legend) addEntry(ownEntries, [color, text]).className = isUsual ? "usual" : "";
  if (data.cutaway) {
    byId("cut").value = chosen.closeUp?.notch ?? data.cutaway.first;
    byId("cut").oninput();
  }
  document.body.dataset.flying = "yes";
  if (chosen.closeUp) return flyTo(chosen.closeUp);
  redraw({ framed: "home" });
  land();
}

// Each view brings its own words and legend.
ownWords.parentNode.replaceChildren(ownWords);
for (const line of [...legend.children].slice(0, data.key.entries.length)) line.remove();
legend.prepend(ownEntries);
document.body.classList.add("finding");
addEventListener("wheel", land, true);
addEventListener("pointerdown", land, true);
addEventListener("message", (event) => event.source === parent && showView(data.views[event.data]));
parent.postMessage("ready", "*");
