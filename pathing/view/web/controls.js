// The sliders under the picture. Each drives every panel, and a shorter search or run rests at its end.

function wireReplays(searches) {
  const steps = most(searches.map(({ replay }) => replay.steps));
  wirePlayer({
    end: steps,
    opensAt: most(searches.map(({ replay }) => replay.step)),
    speed: steps < 60 ? 3 : 20 * Math.ceil(steps / 300),
    isStepped: true,
    describe: (step) => `step ${step.toLocaleString("en")} of ${steps.toLocaleString("en")}`,
    show(step) {
      for (const { replay, progress } of searches) progress.textContent = replay.go(Math.min(step, replay.steps));
    },
  });
}

function wireFilms(runs) {
  const duration = most(runs.map(({ film }) => film.duration));
  wirePlayer({
    end: duration,
    opensAt: most(runs.map(({ film }) => film.opensAt)),
    speed: 1,
    isStepped: false,
    describe: (time) => `${time.toFixed(1)} of ${duration.toFixed(1)} s`,
    show(time) {
      for (const { film, progress } of runs) progress.textContent = film.go(Math.min(time, film.duration));
    },
  });
}

// A moment is a step or a time, from 0 to `end`. Play goes through `speed` of them in a second.
function wirePlayer({ end, opensAt, speed, isStepped, describe, show }) {
  const [slider, button, readout] = ["step", "play", "moment"].map(byId);
  let clock, moment, ticking;
  const go = (to) => {
    clock = Math.min(Math.max(to, 0), end);
    const next = isStepped ? Math.floor(clock) : clock;
    if (next === moment) return;
    slider.value = moment = next;
    slider.ariaValueText = readout.textContent = describe(moment);
    show(moment);
    redraw();
  };
  const stop = () => {
    ticking = cancelAnimationFrame(ticking);
    button.textContent = "Play";
  };
  const seek = (to) => (stop(), go(to));
  const tick = (last) => (ticking = requestAnimationFrame((now) => {
    go(clock + (speed * Math.min(now - (last ?? now), 250)) / 1000);
    if (clock < end) tick(now);
    else stop();
  }));
  byId("player").hidden = false;
  readout.style.setProperty("--letters", describe(end).length);
  Object.assign(slider, { max: end, step: isStepped ? 1 : "any", ariaLabel: isStepped ? "Step of the search" : "Time" });
  slider.oninput = () => seek(+slider.value);
  Object.assign(byId("back"), { hidden: !isStepped, onclick: () => seek(moment - 1) });
  Object.assign(byId("forward"), { hidden: !isStepped, onclick: () => seek(moment + 1) });
  button.onclick = () => {
    if (ticking) return stop();
    if (clock >= end) go(0);
    button.textContent = "Pause";
    tick();
  };
  go(opensAt);
}

// The buttons and the keys step from storey to storey.
function wireCutaway({ words, storeys, first, entry }) {
  const [slider, readout] = ["cut", "height"].map(byId);
  const line = addEntry(legend, entry);
  const go = (notch) => {
    slider.value = notch;
    slider.ariaValueText = readout.textContent = words[notch] || "not cut";
    const hasFaces = panels.some(({ cuts }) => cuts[notch]?.parts.some((part) => part.corners === 3));
    line.style.visibility = hasFaces ? "" : "hidden"; // It keeps its room, so that the picture keeps its size.
    redraw({ notch });
  };
  const climb = (up) => go((up ? storeys.find((notch) => notch > view.notch) : storeys.findLast((notch) => notch < view.notch)) ?? view.notch);
  line.className = "usual";
  byId("cutaway").hidden = false;
  readout.style.setProperty("--letters", most(words.map((text) => text.length)));
  slider.max = words.length - 1;
  slider.oninput = () => go(+slider.value);
  byId("down").onclick = () => climb(false);
  byId("up").onclick = () => climb(true);
  addEventListener("keydown", (event) => {
    const up = { ArrowUp: true, PageUp: true, ArrowDown: false, PageDown: false }[event.key];
    if (up === undefined || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    event.preventDefault();
    climb(up);
  });
  go(first);
}
