// The explorer of the path registry. All text reaches the page as text nodes, never as markup.

/**
 * @typedef {{ path: string, scope: string, platforms?: string[], evidence: string, note?: string, writes: boolean }} Entry
 * @typedef {{ surface: string, scope: string, served: boolean, platforms?: string[], reason?: string, via?: string,
 *   since?: string }} Cell
 * @typedef {{ variable: string, moves: string[], to: string | null, platforms?: string[], note?: string }} Override
 * @typedef {typeof CATEGORIES[number]} Category
 * @typedef {Record<Category, Entry[]> & { id: string, name: string, aliases: string[], evidence: string,
 *   checked_version: string | null, support: Cell[], overrides: Override[], gates: string[], limits: string[] }} Harness
 * @typedef {{ view: string, id: string, platform: string, home: string, q: string }} Choices
 * @typedef {Node | string | false | undefined} Child
 * @typedef {{ title: string, body: Child[] }} View
 */

const CATEGORIES = /** @type {const} */ ([
  "config",
  "mcp",
  "hooks",
  "commands",
  "subagents",
  "skills",
  "instructions",
  "sessions",
]);

const PLATFORMS = new Map([
  ["linux", { name: "Linux", home: "/home/dev" }],
  ["darwin", { name: "macOS", home: "/Users/dev" }],
  ["win32", { name: "Windows", home: "C:\\Users\\dev" }],
]);

const EVIDENCE = new Map([
  ["ran", "seen by running it"],
  ["source", "read in its source"],
  ["docs", "taken from its docs"],
  ["reported", "reported by others"],
]);

/**
 * The element of page.html with this id.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
function part(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {Harness[]} */
const harnesses = JSON.parse(part("registry", HTMLScriptElement).text);
const queryInput = part("query", HTMLInputElement);
const homeInput = part("home", HTMLInputElement);
const harnessSelect = part("harness", HTMLSelectElement);
let choices = choicesInUrl();

/** @returns {Choices} */
function choicesInUrl() {
  const given = new URLSearchParams(location.hash.slice(1) || location.search);
  const id = (given.get("id") ?? "").toLowerCase();
  const platform = given.get("platform") ?? "";
  const { userAgent } = navigator;
  const visitor = userAgent.includes("Windows") ? "win32" : userAgent.includes("Mac") ? "darwin" : "linux";
  return {
    view: given.get("view") === "support" ? "support" : "paths",
    id: (harnesses.find((harness) => harness.id === id || harness.aliases.includes(id)) ?? harnesses[0])?.id ?? "",
    platform: PLATFORMS.has(platform) ? platform : visitor,
    home: given.get("home") ?? "",
    q: given.get("q") ?? "",
  };
}

/** @param {Partial<Choices>} change */
function urlWith(change) {
  return `#${new URLSearchParams(Object.entries({ ...choices, ...change }).filter(([, value]) => value))}`;
}

/** @param {Partial<Choices>} change */
function choose(change) {
  choices = { ...choices, ...change };
  render();
  history.replaceState(null, "", urlWith({}));
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * A sentence of the registry, with what it has in backticks as code.
 * @param {string} text
 */
function prose(text) {
  return text.split("`").map((piece, index) => (index % 2 ? el("code", {}, piece) : piece));
}

/**
 * @param {string} text
 * @param {string} kind
 */
function tag(text, kind = "") {
  return el("span", { class: `tag ${kind}` }, text);
}

/**
 * A heading beside its rows; nothing where there are none.
 * @param {Child} heading
 * @param {HTMLElement[]} rows
 * @param {Record<string, string>} attributes
 */
function section(heading, rows, attributes = {}) {
  return rows.length > 0 && el("section", attributes, el("h3", {}, heading), el("ul", {}, ...rows));
}

/** @param {Harness} harness */
function linkTo(harness) {
  return el("a", { href: urlWith({ view: "paths", id: harness.id, q: "" }), title: harness.name }, harness.id);
}

/** @param {{ platforms?: string[] }} fact */
function applies(fact) {
  return fact.platforms?.includes(choices.platform) ?? true;
}

function usualHome() {
  return PLATFORMS.get(choices.platform)?.home ?? "~";
}

/**
 * The rule of `resolve_template`, on a machine that has no variables.
 * @param {string} template
 */
function resolve(template) {
  const home = choices.home || usualHome();
  const withSlash = `${home.replace(/[/\\]+$/, "")}/`;
  return template.replace(/(?:^~(?=\/|$)|\$\{HOME\})(\/?)/g, (_, slash) => (slash ? withSlash : home));
}

/**
 * @param {Harness} harness
 * @param {Entry} entry
 * @param {Child} label
 */
function entryRow(harness, entry, label) {
  const tags = [
    label,
    entry.evidence !== harness.evidence && tag(EVIDENCE.get(entry.evidence) ?? entry.evidence),
    entry.writes && tag("installs here", "good"),
    tag(entry.scope, `scope ${entry.scope}`),
  ];
  return el(
    "li",
    {},
    el("div", {}, el("code", { class: "path" }, resolve(entry.path)), el("span", { class: "tags" }, ...tags)),
    entry.note && el("p", { class: "soft note" }, ...prose(entry.note)),
  );
}

/** @param {Override} override */
function overrideRow(override) {
  const to = override.to ? ` to \`${override.to}\`` : "";
  const text = `moves \`${override.moves.join("` or `")}\`${to}${override.note ? `; ${override.note}` : ""}`;
  return el("li", {}, el("code", {}, override.variable), el("p", { class: "soft" }, ...prose(text)));
}

/**
 * Why surfaces are not served, with those that share a reason on one line.
 * @param {Cell[]} cells
 */
function reasons(cells) {
  return [...new Set(cells.flatMap((cell) => cell.reason ?? []))].map((reason) => {
    const surfaces = cells.filter((cell) => cell.reason === reason).map((cell) => cell.surface);
    return `${surfaces.length === cells.length ? "all" : surfaces.join(", ")}: ${reason}`;
  });
}

/**
 * @param {Harness} harness
 * @param {string} scope
 */
function cellsOf(harness, scope) {
  return harness.support.filter((cell) => cell.scope === scope);
}

/**
 * @param {Harness} harness
 * @returns {View}
 */
function pathsView(harness) {
  const hidden = CATEGORIES.flatMap((category) => harness[category]).filter((entry) => !applies(entry)).length;
  const version = harness.checked_version ? ` (${harness.checked_version})` : "";
  const elsewhere = hidden ? ` ${hidden} more ${hidden === 1 ? "path is" : "paths are"} for other platforms.` : "";
  const served = new Set(harness.support.filter((cell) => cell.served && applies(cell)).map((cell) => cell.surface));
  const sentence = (/** @type {string} */ text) => el("li", {}, ...prose(text));
  const unserved = ["user", "project"].flatMap((scope) =>
    reasons(cellsOf(harness, scope)).map((text) =>
      el("li", {}, el("div", {}, el("span", {}, ...prose(text)), tag(scope, scope))),
    ),
  );
  const paths = CATEGORIES.map((category) => {
    const rows = harness[category].filter(applies).map((entry) => entryRow(harness, entry, false));
    return section(category, rows, { "data-category": category });
  });
  return {
    title: harness.name,
    body: [
      el(
        "p",
        { class: "soft" },
        el("code", {}, harness.id),
        `, ${EVIDENCE.get(harness.evidence)}${version}.${elsewhere}`,
      ),
      el("div", { class: "chips" }, ...[...served].map((surface) => tag(`✓ ${surface}`, "good"))),
      ...paths,
      section("gates", harness.gates.map(sentence), { id: "gates" }),
      section("overrides", harness.overrides.filter(applies).map(overrideRow)),
      section("not served", unserved),
      section("limits", harness.limits.map(sentence)),
    ],
  };
}

/** @param {Cell} cell */
function matrixCell(cell) {
  if (!cell.served) return el("td", { title: cell.reason ?? "", "aria-label": "no" }, "–");
  const conditions = [cell.via && `as ${cell.via}`, cell.since && `${cell.since}+`, cell.platforms?.join(", ")];
  return el("td", { "data-served": "" }, tag(conditions.filter(Boolean).join(", ") || "yes", "good"));
}

/** @param {string} scope */
function matrix(scope) {
  const surfaces = new Set(harnesses.flatMap((harness) => harness.support).map((cell) => cell.surface));
  const head = ["harness", ...surfaces, "why not"].map((name) => el("th", { scope: "col" }, name));
  const rows = harnesses.map((harness) => {
    const cells = cellsOf(harness, scope);
    const why = reasons(cells).map((text) => el("p", { class: "soft" }, ...prose(text)));
    return el("tr", {}, el("th", { scope: "row" }, linkTo(harness)), ...cells.map(matrixCell), el("td", {}, ...why));
  });
  const name = `At ${scope} scope`;
  const table = el(
    "table",
    {},
    el("caption", {}, name),
    el("thead", {}, el("tr", {}, ...head)),
    el("tbody", {}, ...rows),
  );
  return el("div", { class: "matrix", role: "region", "aria-label": name, tabindex: "0" }, table);
}

/** @returns {View} */
function supportView() {
  return { title: "What a plugin can give each harness", body: [matrix("user"), matrix("project")] };
}

/**
 * The path in a question such as "who reads `.claude/skills`?".
 * @param {string} question
 */
function subjectOf(question) {
  const bare = question.trim().replace(/^(who|what|which \w+) (reads?|loads?|uses?)\s+/i, "");
  return bare.replace(/\s*\?$/, "").replace(/^([`"'])(.*)\1$/, "$2");
}

/**
 * @param {string} subject
 * @returns {View}
 */
function searchView(subject) {
  const plain = (/** @type {string} */ text) => text.toLowerCase().replaceAll("\\", "/");
  const wanted = plain(subject);
  // A folder also answers for the files in it.
  const holds = (/** @type {string} */ path) =>
    path.includes(wanted) || (path.endsWith("/") && wanted.startsWith(path));
  const matches = (/** @type {Entry} */ entry) =>
    applies(entry) && [entry.path, resolve(entry.path)].map(plain).some(holds);
  const found = harnesses.flatMap((harness) => {
    const rows = CATEGORIES.flatMap((category) =>
      harness[category].filter(matches).map((entry) => entryRow(harness, entry, tag(category))),
    );
    const variables = harness.overrides.filter((override) => applies(override) && plain(override.variable) === wanted);
    return section(linkTo(harness), [...rows, ...variables.map(overrideRow)], { "data-harness": harness.id }) || [];
  });
  const who = found.length > 1 ? `${found.length} harnesses read` : `${found.length || "No"} harness reads`;
  const advice = "Search for part of a path, such as `.agents/skills`, or for a variable, such as `XDG_CONFIG_HOME`.";
  return { title: `${who} “${subject}”`, body: found.length ? found : [el("p", { class: "soft" }, ...prose(advice))] };
}

function render() {
  const subject = subjectOf(choices.q);
  const shown = subject ? "search" : choices.view;
  const harness = harnesses.find(({ id }) => id === choices.id);
  const view = subject ? searchView(subject) : shown === "paths" && harness ? pathsView(harness) : supportView();
  document.title = `${view.title} · tackroom registry`;
  part("title", HTMLElement).textContent = view.title;
  part("view", HTMLElement).replaceChildren(el("div", {}, ...view.body));

  for (const link of part("views", HTMLElement).querySelectorAll("a")) {
    link.href = urlWith({ view: link.dataset["view"] ?? "", q: "" });
    link.ariaCurrent = link.dataset["view"] === shown ? "page" : null;
  }
  part("harnesses", HTMLElement).hidden = part("machine", HTMLElement).hidden = shown === "support";
  for (const radio of document.querySelectorAll("input")) {
    if (radio.name === "id") radio.checked = shown === "paths" && radio.value === choices.id;
    if (radio.name === "platform") radio.checked = radio.value === choices.platform;
  }
  harnessSelect.value = shown === "paths" ? choices.id : "";
  homeInput.placeholder = usualHome();
  // Setting the value that is already there would move the caret.
  if (homeInput.value !== choices.home) homeInput.value = choices.home;
  if (queryInput.value !== choices.q) queryInput.value = choices.q;
}

/**
 * @param {string} name
 * @param {string} value
 * @param {string} text
 * @param {Partial<Choices>} change
 */
function radioButton(name, value, text, change) {
  const input = el("input", { type: "radio", name, value });
  input.addEventListener("change", () => choose(change));
  return el("label", {}, input, text);
}

part("views", HTMLElement).append(
  el("a", { "data-view": "paths" }, "Paths"),
  el("a", { "data-view": "support" }, "Support"),
);
for (const { id } of harnesses) {
  part("harnesses", HTMLElement).append(radioButton("id", id, id, { view: "paths", id, q: "" }));
  harnessSelect.append(new Option(id, id));
}
for (const [platform, { name }] of PLATFORMS) {
  part("platforms", HTMLElement).append(radioButton("platform", platform, name, { platform }));
}
harnessSelect.addEventListener("change", () => choose({ view: "paths", id: harnessSelect.value, q: "" }));
homeInput.addEventListener("input", () => choose({ home: homeInput.value }));
queryInput.addEventListener("input", () => choose({ q: queryInput.value }));
addEventListener("hashchange", () => {
  choices = choicesInUrl();
  render();
  scrollTo(0, 0);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === homeInput || event.target === queryInput) return;
  event.preventDefault();
  queryInput.focus();
});
render();
