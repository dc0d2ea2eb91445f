// What every page starts from: its data, and a way to add to it.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Text only ever goes in as text.
function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}
