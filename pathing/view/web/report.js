// A report's list. The chosen finding's level is shown in a frame, by page.js and finding.js.

const buttons = [];
let chosen, frame;

function addList(list, entries, unlisted) {
  for (const entry of entries) {
    const button = add(add(list, "li"), "button", entry.outcome);
    for (const key of ["badge", "name", "where", "message"]) add(button, "span", key, entry[key]);
    button.onclick = () => choose(entry, button);
    buttons.push(button);
  }
  if (unlisted) add(list, "li", "rest", `${unlisted.toLocaleString("en")} more are left out, to keep the report small. --json has them all.`);
}

function choose(entry, button) {
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  button.setAttribute("aria-current", "true");
  const isSameLevel = chosen?.level === entry.level;
  chosen = entry;
  if (isSameLevel) return tellFrame();
  // A new frame lets the browser forget the last level.
  const level = data.levels[entry.level];
  byId("stage").replaceChildren();
  frame = null;
  if (!level) {
    const isUnopened = entry.outcome === "error" || (entry.outcome === "level" && !entry.where);
    return add(byId("stage"), "p", "", isUnopened ? "This level could not be opened, so there is nothing to draw." : data.notDrawn);
  }
  const [head, middle, tail] = data.frame;
  const srcdoc = head + middle + JSON.stringify(level).replaceAll("<", "\\u003c") + tail;
  frame = Object.assign(document.createElement("iframe"), { title: "The level", sandbox: "allow-scripts", srcdoc });
  byId("stage").append(frame);
}

// A frame that is still loading misses this, and asks again when it is ready.
function tellFrame() {
  frame?.contentWindow.postMessage(chosen.view, "*");
}

addEventListener("message", (event) => event.source === frame?.contentWindow && tellFrame());
addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
  event.preventDefault();
  const next = buttons[buttons.findIndex((button) => button.ariaCurrent) + by];
  next?.focus();
  next?.click();
});
byId("title").textContent = document.title;
byId("summary").textContent = data.summary;
addList(byId("findings"), data.findings, data.unlisted[0]);
addList(byId("levels"), data.wholes, data.unlisted[1]);
buttons[0]?.click();
