// In a report's frame: shows the finding that the list asks for. It runs after page.js.

const FLIGHT = 700; // Milliseconds.
const [panel] = panels;
const levelParts = panel.parts;
const [statusCard, legendCard] = [".status", ".legend"].map((name) => document.querySelector(name));
const ownWords = statusCard.insertBefore(document.createElement("div"), panel.cutWords);
const strip = document.body.insertBefore(document.createElement("aside"), document.querySelector("footer"));
const ownEntries = add(strip, "span");
let flight;

function flyTo({ focus, radius, angles: [azimuth, elevation] }) {
  const { clientWidth: width, clientHeight: height } = panel.canvas;
  if (view.framed) frame(width, height);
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

// Each view brings its own words and legend. The legend goes under the picture, where it covers no finding.
ownWords.previousSibling?.remove();
strip.append(...[...legendCard.children].slice(data.panels[0].legend.length));
legendCard.replaceChildren();
panel.cutEntry?.classList.add("usual");
add(document.head, "style").textContent = `
.title { font-weight: 600; max-height: 3.1em; overflow: hidden; }
aside { display: flex; flex-wrap: wrap; gap: 0 14px; align-items: center; flex: none; max-height: 25%; overflow-y: auto; padding: 4px 10px 0; overflow-wrap: anywhere; }
aside > span { display: contents; }
aside i { display: inline-block; width: 12px; height: 12px; margin: 0 5px -1px 0; border-radius: 3px; }
@media (max-width: 560px) {
  body { font-size: 12px; line-height: 1.35; }
  .usual, #hint { display: none; }
  footer { justify-content: end; }
  footer button { min-height: 34px; }
}`;
byId("hint").textContent = "Drag to orbit, Shift-drag to pan, scroll to zoom.";
addEventListener("wheel", () => (land(), focus()), true); // There is nothing here to scroll, so it zooms at once.
addEventListener("pointerdown", land, true);
addEventListener("message", (event) => event.source === parent && showView(data.views[event.data]));
parent.postMessage("ready", "*");
