// Puts the page together.

const arrays = await unpack(data.arrays);
const panels = data.panels.map((fields) => makePanel(fields, arrays));
const legend = addKey(document.querySelector("aside"), data.key);
document.body.classList.add(panels.length > 1 ? "several" : "single");
document.body.style.setProperty("--columns", data.columns);
for (const name of ["home", "top"]) byId(name).onclick = () => redraw({ framed: name });
for (const panel of panels) listen(panel.canvas);
if (panels.some((panel) => panel.replay)) wireReplays(panels.filter((panel) => panel.replay));
else if (panels.some((panel) => panel.film)) wireFilms(panels.filter((panel) => panel.film));
if (data.cutaway) wireCutaway(data.cutaway);

const resizes = new ResizeObserver(() => (requestAnimationFrame(chooseGestures), redraw()));
for (const box of [byId("sheet"), panels[0].canvas, ...document.querySelectorAll("header, aside")]) resizes.observe(box);
coarsePointer.onchange = chooseGestures;
chooseGestures();
if (isInNotebook) giveFocusBack();
