// Added to the end of Quarto's search script, where it takes the place of two of its functions.
// Quarto's own index cannot be fetched by a page that was opened as a file, and matches only phrases.
const searchWords = (query) => query.toLowerCase().split(/\s+/).filter(Boolean);

async function readSearchData() {
  // A file may not fetch another, but it may load a script.
  window.searchLoaded ??= new Promise((onload, onerror) => {
    const script = document.createElement("script");
    document.head.append(Object.assign(script, { src: offsetURL("search-index.js"), onload, onerror }));
  });
  await window.searchLoaded;
  return window.searchIndex;
}

// The very name that was asked for comes first, then the manual, the lessons, and last the source.
function searchTier({ href }, query) {
  const [page, part = ""] = href.toLowerCase().split("#");
  const name = query.trim().toLowerCase().replace(/^(mm|mindmodels)\.|\(\)$/g, "");
  if (page.startsWith("reference/") && part === name) return 0;
  if (/^(how-to|tutorials|reference)\/|^[^/]*$/.test(page)) return 1;
  return page.endsWith("00_lesson.html") ? 2 : 3;
}

// The sections that hold every word, with a word in a heading worth more than many in the text.
async function fuseSearch(query, sections, { limit }) {
  const words = searchWords(query);
  const weight = ({ title, section, text }, word) =>
    5 * `${title} ${section}`.toLowerCase().includes(word) + Math.log(text.toLowerCase().split(word).length);
  return sections
    .map((item) => ({ item, weights: words.map((word) => weight(item, word)) }))
    .filter(({ weights }) => weights.length && weights.every(Boolean))
    .map(({ item, weights }) => ({ item, tier: searchTier(item, query), total: weights.reduce((a, b) => a + b) }))
    .sort((a, b) => a.tier - b.tier || b.total - a.total)
    .slice(0, limit)
    .map(({ item }) => {
      const word = words.findLast((word) => item.text.toLowerCase().includes(word));
      return { ...item, text: word ? highlightMatch(word, item.text) : item.text.slice(0, 200) };
    });
}
