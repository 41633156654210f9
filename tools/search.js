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

// The sections that hold every word, with a word in a heading worth more than many in the text.
async function fuseSearch(query, sections, { limit }) {
  const words = searchWords(query);
  const weight = ({ title, section, text }, word) =>
    5 * `${title} ${section}`.toLowerCase().includes(word) + Math.log(text.toLowerCase().split(word).length);
  return sections
    .map((item) => ({ item, weights: words.map((word) => weight(item, word)) }))
    .filter(({ weights }) => weights.length && weights.every(Boolean))
    .map(({ item, weights }) => ({ item, total: weights.reduce((a, b) => a + b) }))
    .sort((a, b) => b.total - a.total)
    .slice(0, limit)
    .map(({ item }) => {
      const word = words.findLast((word) => item.text.toLowerCase().includes(word));
      return { ...item, text: word ? highlightMatch(word, item.text) : item.text.slice(0, 200) };
    });
}
