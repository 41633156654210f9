// Run in a page by browser.py. Returns a line for each kind of thing that cannot be read.
() => {
  const found = new Map();
  const note = (fault, element) =>
    found.has(fault) || found.set(fault, element.textContent.trim().replace(/\s+/g, " ").slice(0, 50));
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
  document.querySelectorAll("details").forEach((details) => (details.open = true));

  if (document.documentElement.scrollWidth > innerWidth) note("the page scrolls sideways", document.body);

  for (const cell of shown("td, th")) {
    const style = getComputedStyle(cell);
    const range = document.createRange();
    range.selectNodeContents(cell);
    const lines = Math.round(range.getBoundingClientRect().height / (1.5 * parseFloat(style.fontSize)));
    const letters = cell.textContent.trim().length;
    if (lines > 3 && letters / lines < 8) note("a column is too narrow for its text", cell);
  }

  // What scrolls by itself must show it, with a shadow on the side where there is more.
  for (const block of shown('main :is(math[display="block"], table, pre)')) {
    if (block.scrollWidth <= block.clientWidth + 2) continue;
    if (block.matches("details > pre:not([class])")) note("prose does not wrap", block);
    else if (!block.matches("pre") && getComputedStyle(block).backgroundImage === "none")
      note("something wide gives no sign that it scrolls", block);
  }

  for (const svg of shown("svg.network")) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map((text) => [text, text.getBoundingClientRect()]);
    for (const [text, box] of labels) {
      if (parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a < 10)
        note("a label is under 10 px", text);
      if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom)
        note("a label is cut off", text);
      const covers = ([other, b]) =>
        other !== text && b.left < box.right && box.left < b.right && b.top < box.bottom && box.top < b.bottom;
      if (labels.some(covers)) note("a label covers another", text);
    }
  }
  return [...found].map(([fault, text]) => `${fault}: ${text}`);
}
