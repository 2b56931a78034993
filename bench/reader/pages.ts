const days = Array.from({ length: 48 }, (_, week) =>
  new Date(Date.UTC(2026, 0, 4 + 7 * week)).toISOString().slice(0, 10),
);

/** A gemlog's index and one of its posts, each about 3 kB. */
export const INDEX = `# Allotment notes\n\n${days.map((day) => `=> ${day}-notes.gmi ${day} What came up, and what did not\n`).join('')}`;

const PARAGRAPH =
  'A raw quince is hard and sour, but an hour in the pan turns it soft, and a second hour turns it red. '
    .repeat(3)
    .trim();
export const POST = `# Quince jelly\n\n${`${PARAGRAPH}\n\n`.repeat(10)}=> ./ More notes\n`;
