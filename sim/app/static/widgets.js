// The parts of the page that need no server: tabs, marks on fields, the story's steps, names to insert, and copying.

export const $ = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const tabs = all("[role=tab]");

export function openTab(id) {
  for (const tab of tabs) {
    const isOpen = tab.getAttribute("aria-controls") === id;
    tab.ariaSelected = isOpen;
    tab.tabIndex = isOpen ? 0 : -1;
    $(tab.getAttribute("aria-controls")).hidden = !isOpen;
  }
  sessionStorage.tab = id;
}

for (const [place, tab] of tabs.entries()) {
  tab.onclick = () => {
    openTab(tab.getAttribute("aria-controls"));
    scrollBy(0, Math.min(tab.closest(".editor").getBoundingClientRect().top, 0));
  };
  tab.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = tabs.at((place + step) % tabs.length);
    next.click();
    next.focus();
  };
}
openTab(sessionStorage.tab ?? "who");

const folded = (path) => path.join(".").split(".").map((step) => step.toLowerCase().trim().replace(/\s+/g, "_"));

/** Put a complaint at the field that shares most of its path, and give that field. */
export function mark({ path, text }) {
  const wanted = path.length ? folded(path) : [];
  let [best, bestScore] = [null, 0];
  for (const control of all(".field:has(.complaint) > [data-path]")) {
    const own = folded(JSON.parse(control.dataset.path));
    const shared = Math.min(own.length, wanted.length);
    const score = shared - Math.abs(own.length - wanted.length) / 100;
    const isOnTheWay = own.slice(0, shared).every((step, place) => step === wanted[place]);
    if (isOnTheWay && score > bestScore) [best, bestScore] = [control, score];
  }
  if (!best) return null;
  best.ariaInvalid = true;
  best.parentElement.querySelector(".complaint").textContent = text;
  for (let fold = best.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  return best;
}

export function reveal(element) {
  const panel = element.closest("[role=tabpanel]");
  if (panel) openTab(panel.id);
  element.focus({ preventScroll: true });
  element.select?.();
  element.scrollIntoView({ block: "center" });
}

export function save({ name, data }) {
  const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** Each formula has its own list of names, which puts one in at the caret. */
function insert(list) {
  const box = list.closest(".formula").querySelector("input");
  const before = box.value.slice(0, box.selectionStart);
  const gap = /[\w)']$/.test(before) ? list.dataset.insert : /[^\s(]$/.test(before) ? " " : "";
  box.setRangeText(gap + list.value, box.selectionStart, box.selectionEnd, "end");
  list.value = "";
  box.focus();
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

function step(button) {
  const steps = all(".step", button.closest(".story"));
  const now = steps.findIndex((each) => !each.hidden) + Number(button.dataset.step);
  steps.forEach((each, place) => (each.hidden = place !== Math.max(0, Math.min(now, steps.length - 1))));
}

function jump(button) {
  const story = button.closest(".story");
  const event = story.querySelector(`.${button.dataset.jump}`);
  for (const each of all(".step", story)) each.hidden = each !== event.parentElement;
  event.parentElement.scrollTop = event.offsetTop - 0.75 * event.parentElement.clientHeight;
  event.scrollIntoView({ block: "nearest" });
}

async function copy(button) {
  const [source, words] = [$(button.dataset.copy), button.textContent];
  source.select();
  await navigator.clipboard.writeText(source.value);
  if (words === "Copied") return;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = words), 1500);
}

// An arrow key would choose the first entry of a closed list, and so add a foe or open an example.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!key?.startsWith("Arrow") || !target.matches("select") || target.value || !target.showPicker) return;
  event.preventDefault();
  target.showPicker();
});

document.addEventListener("change", ({ target }) => target.dataset.insert && insert(target));
document.addEventListener("click", ({ target }) => {
  if (target.dataset.show) reveal(document.querySelector(target.dataset.show) ?? $("who"));
  if (target.dataset.step) step(target);
  if (target.dataset.jump) jump(target);
  if (target.dataset.copy) copy(target);
  if (target.dataset.save) save({ name: target.dataset.save, data: target.value });
  if (target.id === "headline") {
    $("result").focus({ preventScroll: true });
    $("result").scrollIntoView();
  }
});
