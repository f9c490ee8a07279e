// Long work on the server: start it, show its progress, and stop it.

const running = new Map();

export function post(name, body, signal) {
  const headers = { "content-type": "application/json" };
  return fetch(name, { method: "POST", headers, body: JSON.stringify(body), signal });
}

export function stop(name) {
  running.get(name)?.abort();
}

/** Give each message to `heard`. The promise is of how it ended: "done", "stopped", "replaced", or a fault. */
export async function work(name, link, heard) {
  stop(name);
  const controller = new AbortController();
  running.set(name, controller);
  const bar = document.getElementById("running").content.firstElementChild.cloneNode(true);
  const progress = bar.querySelector("progress");
  let ending = "replaced";
  bar.querySelector("button").onclick = () => {
    ending = "stopped";
    controller.abort();
  };
  document.getElementById(`${name}-work`).firstElementChild.after(bar);
  try {
    for await (const message of messages(await post(name, { link, is_narrow: innerWidth < 560 }, controller.signal))) {
      if (controller.signal.aborted) return ending;
      if (message.done) return "done";
      if (message.fault) return message.fault;
      if (message.progress < 1) progress.value = message.progress;
      else progress.removeAttribute("value");
      heard(message);
    }
    return { path: [], text: "Woundlab could not finish this. The window that it was started in says why." };
  } catch (error) {
    if (controller.signal.aborted) return ending;
    return { path: [], text: "Woundlab is not answering. Is it still running?" };
  } finally {
    bar.remove();
  }
}

async function* messages(response) {
  if (!response.ok) yield { fault: { path: [], text: await response.text() } };
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}
