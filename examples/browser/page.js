/** @typedef {{op: "add" | "replace" | "append" | "remove", path: string, value?: any}} Operation */
/** @typedef {{title?: string, ingredients?: {amount?: number, name?: string}[], method?: string}} Recipe */

/**
 * Applies a patch from `stream.patch()` in place, and returns the root, which it may replace.
 * A model writes a map's keys, so only own properties are used: `__proto__` is a key like any other.
 * @param {any} root
 * @param {Operation[]} patch
 */
function applyPatch(root, patch) {
  const holder = { "": root };
  for (const { op, path, value } of patch) {
    const keys = path.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    const last = keys.pop() ?? "";
    /** @type {any} */
    let parent = holder;
    for (const key of keys) parent = Object.getOwnPropertyDescriptor(parent, key)?.value;

    // A list only grows at its end, so no item has to move.
    if (op === "remove") delete parent[last];
    else Object.defineProperty(parent, last, {
      value: op === "append" ? parent[last] + value : value,
      writable: true, enumerable: true, configurable: true,
    });
  }
  return holder[""];
}

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Shows the model's words as text, never as HTML, and strikes out the amounts that it has changed.
 * @param {Recipe | null} recipe
 * @param {Recipe | null} rejected
 */
function render(recipe, rejected) {
  element("title").textContent = recipe?.title ?? "";
  element("method").textContent = recipe?.method ?? "";
  const items = (recipe?.ingredients ?? []).map(({ amount, name }, index) => {
    const old = rejected?.ingredients?.[index];
    const struck = document.createElement("del");
    if (old && old.name === name && old.amount !== amount) struck.append(`${old.amount ?? ""}`);
    const item = document.createElement("li");
    item.append(struck, ` ${amount ?? ""} ${name ?? ""}`);
    return item;
  });
  element("ingredients").replaceChildren(...items);
}

/**
 * @param {"done" | "failed"} outcome
 * @param {string} text
 */
function finish(outcome, text) {
  // An EventSource that is left open reconnects, and that would pay for another answer.
  source.close();
  element("status").className = outcome;
  element("status").textContent = text;
}

const source = new EventSource("events");
/** @type {Recipe | null} */
let recipe = null;
/** @type {Recipe | null} */
let rejected = null;

source.addEventListener("patch", ({ data }) => {
  const patched = applyPatch(recipe, JSON.parse(data));
  // A new root means that the stream has started again.
  if (recipe && patched !== recipe) rejected = recipe;
  recipe = patched;
  render(recipe, rejected);
});
source.addEventListener("done", ({ data }) => {
  const { attempts, usage } = JSON.parse(data);
  finish("done", `Valid on attempt ${attempts}: ${usage.input_tokens} tokens in, ${usage.output_tokens} out`);
});
source.addEventListener("failed", ({ data }) => {
  const { kind, faults } = JSON.parse(data);
  const lines = [`Failed: ${kind}`];
  for (const { pointer, message } of faults?.violations ?? []) lines.push(`${pointer} ${message}`);
  finish("failed", lines.join("\n"));
});
source.addEventListener("error", () => finish("failed", "The connection was lost."));
