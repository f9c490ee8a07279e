// Send each edit with the link, show the form that comes back, and keep the answer up with it.
// The address holds the link, so that a refresh, the Back button and a restarted server lose nothing.

import { morphChildren, unsent } from "./morph.js";
import { $, mark, reveal, save } from "./widgets.js";
import { post, stop, work } from "./work.js";

const MOST_UPLOAD = 10e6;
const PAUSE_IN_TYPING = 500;
const ASKED_BY_BUTTON = [...document.querySelectorAll("[data-work]")].map((button) => button.dataset.work);

let link = "";
let question = null; // what the answer on show, or on its way, is the answer to
let lastGood = ""; // the link of the last study that could be played
let isPictured = false; // whether the last answer asked for is on show whole, with its own picture
let queue = Promise.resolve();
let waiting = 0;

function trouble(text) {
  $("trouble").textContent = text;
  $("trouble").hidden = !text;
}

/** Edits go one at a time, since each needs the link that the last one gave. */
function enqueue(task) {
  waiting += 1;
  document.body.ariaBusy = true;
  queue = queue.then(task).catch((error) => trouble(error.message));
  queue = queue.then(() => (document.body.ariaBusy = --waiting > 0));
}

/** Keeps trying while the server is away. */
async function ask(body) {
  for (;;) {
    const response = await post("edit", body).catch(() => null);
    if (response?.ok) return response.json();
    if (response) throw new Error(await response.text());
    trouble("Woundlab is not running. Start it again, and this page will carry on with nothing lost.");
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

function show(reply) {
  trouble("");
  link = reply.link;
  const fresh = Object.assign(document.createElement("template"), { innerHTML: reply.form });
  for (const part of [...fresh.content.children]) morphChildren($(part.id), part);
  document.title = [document.querySelector(".title input").value, "Woundlab"].filter(Boolean).join(" · ");
  $("link").value = `${location.origin}/#${link}`;
  if (reply.refusal && !mark(reply.refusal)) trouble(reply.refusal.text);
  if (!reply.fault) lastGood = link;
  const isNew = reply.question !== question;
  question = reply.question;
  if (isNew) ASKED_BY_BUTTON.forEach(forget);
  if (reply.fault) showFault(reply.fault);
  else if (isNew) play();
}

function setState(state, words) {
  $("result").dataset.state = state;
  $("status").textContent = words;
  $("resume").hidden = state !== "stopped";
  if (state === "old" || state === "wrong") $("headline").textContent = words;
}

function showFault(fault) {
  stop("answer");
  const field = mark(fault);
  const [words, button] = $("fault").children;
  words.textContent = field ? `${field.ariaLabel}. ${fault.text}` : fault.text;
  button.hidden = !field;
  button.onclick = () => reveal(field);
  $("fault").hidden = false;
  $("answer").classList.add("old");
  $("picture").classList.add("old");
  setState("wrong", "Something needs mending. This is the last good answer.");
  if (isPictured) return;
  $("picture").replaceChildren(); // it is that of an earlier answer than the text
  if (lastGood && lastGood !== link) {
    work("answer", lastGood, (message) => {
      for (const id of ["answer", "picture"]) if (message[id]) $(id).innerHTML = message[id];
      isPictured = Boolean(message.picture);
    });
  }
}

async function play() {
  $("fault").hidden = true;
  $("answer").classList.add("old");
  $("picture").classList.add("old");
  setState("old", "Playing the change…");
  let played = "";
  isPictured = false;
  const ending = await work("answer", link, (message) => {
    for (const id of ["answer", "picture"].filter((id) => message[id])) {
      morphChildren($(id), Object.assign(document.createElement("template"), { innerHTML: message[id] }).content);
      $(id).classList.remove("old");
    }
    isPictured ||= Boolean(message.picture);
    if (!message.answer) return;
    played = message.played;
    $("headline").textContent = (message.rough ? "Roughly: " : "") + message.headline;
    setState(message.rough ? "rough" : "sharp", message.rough ? `Rough, from ${played}. Sharpening…` : `From ${played}`);
  });
  if (ending === "done") setState("done", `From ${played}`);
  if (ending === "stopped") setState("stopped", played ? `Stopped at ${played}.` : "Stopped. This is an old answer.");
  if (ending.text) {
    showFault(ending);
    $("resume").hidden = false;
  }
}

function forget(name) {
  stop(name);
  $(`${name}-work`).querySelector(".outcome")?.remove();
}

async function askByButton(name) {
  forget(name);
  const outcome = Object.assign(document.createElement("div"), { className: "outcome", role: "status" });
  $(`${name}-work`).append(outcome);
  const ending = await work(name, link, (message) => {
    if (message.html) outcome.innerHTML = message.html;
    if (message.file) save(message.file);
    if (message.file) outcome.textContent = `Saved as ${message.file.name}`;
  });
  if (ending === "stopped") outcome.textContent = "Stopped.";
  if (ending.text && !(ending.path[0] === "goal" && mark(ending))) {
    outcome.append(Object.assign(document.createElement("p"), { className: "complaint", textContent: ending.text }));
  }
}

async function edit(body) {
  const reply = await ask({ ...body, link });
  const isNew = reply.link !== link;
  show(reply);
  if (isNew) history.pushState({ lastGood, path: body.path }, "", `#${link}`);
  if (body.edit === "upload" && !reply.refusal && $("sheet").firstElementChild) {
    reveal($("sheet").firstElementChild);
    $("sheet").querySelector(".doubted :is(select, input), button.primary")?.focus({ preventScroll: true });
  }
  if (body.edit === "view" && ASKED_BY_BUTTON.includes(body.path[0])) forget(body.path[0]);
  if (body.edit === "add_rule") reveal([...document.querySelectorAll(".rule .top input")].at(-1));
}

/** A field's path is read when its turn comes, since an edit ahead of it may rename its row. */
function send(control) {
  const pressed = control.matches("button") && { ...control.dataset, value: control.value };
  enqueue(() => {
    if (!pressed && !unsent.delete(control)) return;
    const value = control.type === "checkbox" ? control.checked : control.value;
    const now = { ...control.dataset, value };
    const asked = pressed && !control.isConnected ? pressed : now;
    return asked.edit && edit({ edit: asked.edit, path: JSON.parse(asked.path), value: asked.value });
  });
}

function upload(file, path) {
  if (!file) return;
  enqueue(async () => {
    if (file.size > MOST_UPLOAD) throw new Error(`${file.name} is over the limit of ${MOST_UPLOAD / 1e6} MB.`);
    const reader = new FileReader();
    reader.readAsDataURL(file);
    await new Promise((resolve) => (reader.onloadend = resolve));
    await edit({ edit: "upload", path, value: { name: file.name, data: reader.result.split(",")[1] ?? "" } });
  });
}

/** A link that cannot be opened leaves the first example on the page, and says why. */
function open() {
  enqueue(async () => {
    lastGood = history.state?.lastGood ?? "";
    const path = history.state?.path ?? [];
    try {
      const opened = location.hash;
      show(await ask({ link: opened.slice(1), path }));
      if (location.hash === opened) history.replaceState({ lastGood, path }, "", `#${link}`); // Back may have moved on
    } catch (error) {
      if (!link) show(await ask({}));
      throw error;
    }
  });
}

let typing;
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.edit || target.type === "file") return;
  unsent.add(target);
  clearTimeout(typing);
  const isListed = [...(target.list?.options ?? [])].some((option) => option.value === target.value);
  const isWhole = target.dataset.edit === "set" && (isListed || /^-?\d+$/.test(target.value));
  if (isWhole) typing = setTimeout(() => send(target), PAUSE_IN_TYPING);
});
document.addEventListener("change", ({ target }) => {
  if (target.type === "file") {
    upload(target.files[0], JSON.parse(target.dataset.path));
    target.value = "";
  } else if (target.dataset.edit) send(target);
});
document.addEventListener("focusout", ({ target, relatedTarget }) => {
  if (unsent.has(target) && !relatedTarget?.dataset.insert) send(target);
});
document.addEventListener("keydown", ({ key, target }) => key === "Enter" && unsent.has(target) && send(target));
document.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-edit]")) send(target);
  if (target.dataset.work) enqueue(() => void askByButton(target.dataset.work));
  if (target.id === "resume") play();
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const side = event.target.closest("[data-side]")?.dataset.side;
  upload(event.dataTransfer.files[0], side ? [side] : []);
});
addEventListener("popstate", open);
open();
