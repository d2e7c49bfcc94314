
"use strict";

// Best first. Each has a sign of its own, so that colour is never the only signal.
const MARKS = [
  ["Absent", "–", "Not expected"],
  ["Healthy", "✓"],
  ["Excused", "○"],
  ["Unknown", "?"],
  ["Pending", "…"],
  ["OutOfSync", "≠"],
  ["Missing", "∅"],
  ["Unreachable", "!"],
  ["OutOfSyncFailing", "≠✕", "OutOfSync+Failing"],
  ["Failing", "✕"],
].map(([name, sign, label = name], rank) => ({ name, sign, label, rank }));
const MARK = Object.fromEntries(MARKS.map((mark) => [mark.name, mark]));
const MOST_UNGROUPED = 8;
const MOST_NAMES = 6;
const SPARE_ROWS = 4;
const OBJECT_COLUMN = -1;

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const outcomes = [{ mark: "Absent" }, ...data.outcomes];
const ranks = outcomes.map((outcome) => MARK[outcome.mark].rank);
const pixels = (name) => parseFloat(getComputedStyle(document.body).getPropertyValue(name));
const [ROW_HEIGHT, CELL_WIDTH] = [pixels("--row"), pixels("--cell")];
const tallies = [...$("verdicts").children];

// What passes the filters. A column is a list of members.
let objects = [];
let columns = [];
let picked = { row: 0, column: OBJECT_COLUMN };
// Only the rows in sight exist as elements.
const drawn = new Map();

// Strings become text nodes: nothing from a cluster is ever parsed as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

const withRole = (role, node) => (node.setAttribute("role", role), node);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const isProblem = (rank) => rank > MARK.Excused.rank;
const isDense = () => $("matrix").classList.contains("dense");
const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
const rankAt = (row, column) => ranks[objects[row].cells[columns[column][0]]];
const wordsOf = (input) => input.value.toLowerCase().split(/[\s,]+/).filter(Boolean);

function groupBy(values, keyOf) {
  const groups = new Map();
  for (const value of values) {
    const key = keyOf(value);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(value);
  }
  return [...groups.values()];
}

// Filtering

const memberNames = data.members.map((name) => name.toLowerCase());
const outcomeTexts = outcomes.map((outcome) => {
  if (!isProblem(MARK[outcome.mark].rank)) return "";
  const conditions = (outcome.reports ?? []).flatMap((report) => report.conditions);
  const said = conditions.filter((it) => it.verdict !== "Healthy").flatMap((it) => [it.type, it.reason, it.message]);
  return [outcome.mark, outcome.reason, outcome.message, outcome.ownReason, outcome.ownMessage, ...said].join("\n").toLowerCase();
});

// A word finds an object by its name, or by the member or the words of one of its problems.
function matcher(word, members) {
  const inOutcome = outcomeTexts.map((text) => text.includes(word));
  const inMember = memberNames.map((name) => name.includes(word));
  const inCell = (cell, member) => inOutcome[cell] || (inMember[member] && isProblem(ranks[cell]));
  return (object) =>
    `${object.kind}/${object.name} ${object.message ?? ""}`.toLowerCase().includes(word) ||
    members.some((member) => inCell(object.cells[member], member));
}

function agreeing(members) {
  const marksOf = (member) => objects.map((object) => ranks[object.cells[member]]);
  const weighed = groupBy(members, (member) => marksOf(member).join()).map((group) => {
    const marks = marksOf(group[0]);
    return { group, worst: marks.reduce((a, b) => Math.max(a, b), 0), problems: marks.filter(isProblem).length };
  });
  return weighed.sort((a, b) => b.worst - a.worst || b.problems - a.problems).map((it) => it.group);
}

function applyFilters() {
  const wanted = wordsOf($("members"));
  const members = [...memberNames.keys()].filter(
    (member) => !wanted.length || wanted.some((word) => memberNames[member].includes(word)),
  );
  const verdicts = tallies.filter(isPressed).map((button) => button.value);
  const matchers = wordsOf($("filter")).map((word) => matcher(word, members));
  objects = data.objects.filter(
    (object) => (!verdicts.length || verdicts.includes(object.verdict)) && matchers.every((matches) => matches(object)),
  );
  columns = $("group").checked ? agreeing(members) : members.map((member) => [member]);

  $("count").value =
    `${objects.length} of ${plural(data.objects.length, "object")}, ` +
    `${members.length} of ${plural(data.members.length, "member")}`;
  drawMatrix();
  $("matrix").scrollTo(0, 0);
  pick(0, worstColumn(0));
}

// The filters live in the address, so that a link can carry them.
function saveFilters() {
  const state = new URLSearchParams();
  for (const id of ["filter", "members"]) if ($(id).value) state.set(id, $(id).value);
  for (const button of tallies.filter(isPressed)) state.append("verdict", button.value);
  try {
    history.replaceState(null, "", `#${state}`);
  } catch {
    // A sandboxed frame has no address to keep them in.
  }
}

function loadFilters() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const id of ["filter", "members"]) $(id).value = state.get(id) ?? "";
  for (const button of tallies) button.setAttribute("aria-pressed", state.getAll("verdict").includes(button.value));
  applyFilters();
}

function onFilter() {
  applyFilters();
  saveFilters();
}

// The matrix

function title(members) {
  return data.members[members[0]] + (members.length > 1 ? ` +${members.length - 1}` : "");
}

function heading(members, column) {
  const marks = objects.map((_, row) => rankAt(row, column));
  const problems = marks.filter(isProblem).length;
  const note = element("span", "quiet", problems ? plural(problems, "problem") : "no problems");
  const tone = marks.includes(MARK.Failing.rank) ? "Failing" : "";
  const node = element("div", `member ${tone}`, element("span", "", element("bdi", "", title(members))), note);
  node.title = members.map((member) => data.members[member]).join(", ");
  return withRole("columnheader", node);
}

function drawMatrix() {
  const corner = element("div", "object", element("span", "", "Object"), element("span", "quiet", "healthy members"));
  $("matrix").setAttribute("aria-rowcount", objects.length + 1);
  $("head").replaceChildren(withRole("columnheader", corner), ...columns.map(heading));
  $("rows").style.height = `${objects.length * ROW_HEIGHT}px`;
  $("rows").replaceChildren();
  drawn.clear();
  // Where the words do not fit, the signs stand alone.
  const room = $("matrix").clientWidth - corner.offsetWidth;
  $("matrix").classList.toggle("dense", columns.length > 1 && columns.length * CELL_WIDTH > room);
}

function drawRow(row) {
  const object = objects[row];
  const name = element(
    "div",
    `object ${object.verdict}`,
    element("span", "", element("span", "quiet", `${object.kind} `), element("b", "", object.name)),
    element("span", "word", `${object.verdict} ${object.score}`),
    object.reason && element("span", "reason quiet", object.reason),
  );
  name.title = `${object.kind} ${object.name}\n${object.reason}`.trim();
  const cells = columns.map((members, column) => {
    const mark = MARKS[rankAt(row, column)];
    const cell = element("div", `cell ${mark.name}`, isDense() ? mark.sign : `${mark.sign} ${mark.label}`);
    cell.title = `${title(members)}: ${mark.label}`;
    cell.setAttribute("aria-label", cell.title);
    return withRole("gridcell", cell);
  });
  const node = withRole("row", element("div", "row", withRole("rowheader", name), ...cells));
  node.setAttribute("aria-rowindex", row + 2);
  node.style.top = `${row * ROW_HEIGHT}px`;
  return node;
}

function drawRowsInSight() {
  const { scrollTop, clientHeight } = $("matrix");
  const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const end = Math.min(objects.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS);
  for (const [row, node] of drawn) {
    if ((row < first || row >= end) && row !== picked.row) {
      node.remove();
      drawn.delete(row);
    }
  }
  for (let row = first; row < end; row++) rowElement(row);
}

function rowElement(row) {
  if (!drawn.has(row)) {
    // In order, for screen readers and for copying.
    const next = Math.min(...[...drawn.keys()].filter((other) => other > row));
    drawn.set(row, $("rows").insertBefore(drawRow(row), drawn.get(next) ?? null));
  }
  return drawn.get(row);
}

// The selection

function worstColumn(row) {
  const marks = objects[row] ? columns.map((_, column) => rankAt(row, column)) : [];
  const worst = Math.max(...marks);
  return isProblem(worst) ? marks.indexOf(worst) : OBJECT_COLUMN;
}

function pick(row, column) {
  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
  drawn.get(picked.row)?.classList.remove("picked");
  $("picked")?.removeAttribute("aria-selected");
  $("picked")?.removeAttribute("id");
  $("matrix").removeAttribute("aria-activedescendant");
  picked = { row: clamp(row, 0, objects.length - 1), column: clamp(column, OBJECT_COLUMN, columns.length - 1) };
  if (!objects.length) {
    const why = data.objects.length ? "No object passes the filters." : "There are no objects to show.";
    return $("detail").replaceChildren(element("p", "quiet", why));
  }
  const node = rowElement(picked.row);
  const cell = node.children[picked.column + 1];
  node.classList.add("picked");
  cell.id = "picked";
  cell.setAttribute("aria-selected", true);
  $("matrix").setAttribute("aria-activedescendant", "picked");
  reveal(node, cell);
  drawRowsInSight();
  drawDetail(objects[picked.row], columns[picked.column] ?? columns.flat().sort((a, b) => a - b));
}

function reveal(row, cell) {
  // The header and the names stay in place, and would cover the cell.
  $("matrix").style.scrollPadding = `${$("head").offsetHeight + 12}px 4px 12px ${row.firstChild.offsetWidth + 4}px`;
  const { scrollLeft } = $("matrix");
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (cell === row.firstChild) $("matrix").scrollLeft = scrollLeft;
}

function pickProblem(step) {
  const cells = objects.length * columns.length;
  const from = picked.row * columns.length + (step > 0 ? picked.column : Math.max(picked.column, 0));
  for (let distance = 1; distance <= cells; distance++) {
    const at = (from + step * distance + cells) % cells;
    const [row, column] = [Math.floor(at / columns.length), at % columns.length];
    if (isProblem(rankAt(row, column))) return pick(row, column);
  }
}

// The detail

const remedy = (words) => words && element("p", "remedy", element("b", "", "Settled by "), words);

function conditionItem(condition, isStale) {
  const hasNoBearing = isStale || (condition.abnormal && condition.verdict === "Healthy");
  const generation = isStale && condition.observedGeneration;
  return element(
    "li",
    hasNoBearing ? "Neutral" : condition.verdict,
    element("span", "word", `${condition.type}=${condition.status}`),
    condition.reason !== condition.type && element("span", "quiet", condition.reason),
    generation && element("span", "quiet", `at generation ${generation}`),
    condition.message && element("p", "", condition.message),
  );
}

function reportBlock(report) {
  const severity = (condition) => -MARK[condition.verdict].rank;
  const conditions = [...report.conditions].sort((a, b) => severity(a) - severity(b));
  return element(
    "div",
    "",
    element("h4", "", report.place),
    report.controllerName && element("p", "quiet", report.controllerName),
    report.notCurrent && element("p", "Pending word", `Not current: ${report.notCurrent}`),
    element(
      "ul",
      "",
      ...(report.unreported ?? []).map((type) => element("li", "Unknown", `Does not report ${type}`)),
      ...conditions.map((condition) => conditionItem(condition, report.notCurrent)),
    ),
  );
}

function sinceLine(object, members) {
  const seconds = members.map((member) => data.times[object.since[member] - 1]).filter(Boolean).sort((a, b) => a - b);
  const ends = new Set(seconds.length ? [seconds[0], seconds.at(-1)] : []);
  const times = [...ends].map((second) => new Date(second * 1000).toISOString().replace(".000", ""));
  return times.length && element("p", "quiet", `Since ${times.join(" to ")}`);
}

function differenceLine({ path, expected, actual }) {
  if (expected === undefined) return element("p", "", `${path}: the values are not shown`);
  return element("p", "", `${path}: expected ${expected ?? "<none>"}, found ${actual ?? "<none>"}`);
}

function ownVerdictLine({ ownVerdict, ownReason, ownMessage }) {
  const words = [...new Set([ownReason, ownMessage])].filter(Boolean).map((it) => `: ${it}`);
  return element("p", ownVerdict, element("span", "word", `${ownVerdict} on its own spec`), ...words);
}

function outcomeSection(object, members, outcome) {
  const mark = MARK[outcome.mark];
  const names = members.map((member) => data.members[member]);
  const more = names.slice(MOST_NAMES);
  const reports = outcome.reports ?? [];
  const isTold = reports.some(
    (report) =>
      report.notCurrent === outcome.message ||
      report.conditions.some((it) => [it.message.trim(), it.reason].includes(outcome.message)),
  );
  return element(
    "section",
    "",
    element("h3", "", `${names.slice(0, MOST_NAMES).join(", ")} `, element("span", `${mark.name} word`, `${mark.sign} ${mark.label}`)),
    more.length && element("details", "quiet", element("summary", "", `and ${more.length} more`), more.join(", ")),
    sinceLine(object, members),
    !isTold && outcome.reason && element("p", "", `${outcome.reason}: ${outcome.message}`),
    outcome.difference && differenceLine(outcome.difference),
    outcome.ownVerdict && ownVerdictLine(outcome),
    remedy(outcome.settledBy),
    ...reports.map(reportBlock),
  );
}

function drawDetail(object, members) {
  const cellOf = (group) => object.cells[group[0]];
  const groups = groupBy(members, (member) => object.cells[member]).sort((a, b) => ranks[cellOf(b)] - ranks[cellOf(a)]);
  $("detail").replaceChildren(
    element(
      "div",
      "",
      element("p", "quiet", object.kind),
      element("h2", "", object.name),
      object.message && element("p", "", object.message),
      remedy(object.settledBy),
      ...groups.map((group) => outcomeSection(object, group, outcomes[cellOf(group)])),
    ),
  );
  $("detail").scrollTop = 0;
}

// Input

function onMatrixKey(event) {
  const page = Math.max(1, Math.floor(($("matrix").clientHeight - $("head").offsetHeight) / ROW_HEIGHT));
  const { row, column } = picked;
  const toEdge = event.ctrlKey || event.metaKey;
  const target = {
    ArrowUp: [row - 1, column],
    ArrowDown: [row + 1, column],
    ArrowLeft: [row, column - 1],
    ArrowRight: [row, column + 1],
    PageUp: [row - page, column],
    PageDown: [row + page, column],
    Home: toEdge ? [0, column] : [row, OBJECT_COLUMN],
    End: toEdge ? [Infinity, column] : [row, Infinity],
  }[event.key];
  if (target && !event.altKey) {
    event.preventDefault();
    pick(...target);
  }
}

function onPageKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target.type === "search";
  if (event.key === "Escape") {
    $("filter").value = $("members").value = "";
    for (const button of tallies) button.setAttribute("aria-pressed", false);
    onFilter();
  } else if (isTyping && ["Enter", "ArrowDown"].includes(event.key)) {
    $("matrix").focus();
  } else if (!isTyping && event.key === "/") {
    $("filter").focus();
    $("filter").select();
  } else if (!isTyping && ["n", "p"].includes(event.key)) {
    $("matrix").focus();
    pickProblem(event.key === "n" ? 1 : -1);
  } else {
    return;
  }
  event.preventDefault();
}

function onMatrixClick(event) {
  const cell = event.target.closest(".row > *");
  const row = cell?.parentNode;
  if (row) pick(row.getAttribute("aria-rowindex") - 2, [...row.children].indexOf(cell) - 1);
}

function onResize() {
  drawMatrix();
  pick(picked.row, picked.column);
}

function start() {
  const inUse = MARKS.filter((mark) => data.outcomes.some((outcome) => outcome.mark === mark.name)).reverse();
  $("legend").append(...inUse.map((mark) => element("span", mark.name, element("span", "word", mark.sign), ` ${mark.label}`)));
  for (const part of document.querySelectorAll("body > [hidden]")) part.hidden = false;
  $("plain").hidden = true;
  $("group").checked = data.members.length > MOST_UNGROUPED;

  for (const button of tallies) {
    button.addEventListener("click", () => {
      button.setAttribute("aria-pressed", !isPressed(button));
      onFilter();
    });
  }
  $("controls").addEventListener("input", onFilter);
  $("matrix").addEventListener("keydown", onMatrixKey);
  $("matrix").addEventListener("click", onMatrixClick);
  $("matrix").addEventListener("scroll", drawRowsInSight);
  addEventListener("keydown", onPageKey);
  addEventListener("resize", onResize);
  addEventListener("hashchange", loadFilters);
  loadFilters();
  $("matrix").focus();
}

start();
