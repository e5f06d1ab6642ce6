// Shows what a move changed, by comparing two pictures. Each has one element on a line.

const SLIDE = 'dur="0.35s" fill="freeze"';

export const asImage = (svg) => `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;

/** Where a player's piece lies, and what it is apart from that; or null for any other element. */
function pieceOf(line, { colour, initial }) {
  const shape = line.match(/^<polygon points="([-\d.]+),([-\d.]+)([^"]*)" fill="([^"]+)"/);
  if (shape?.[4] === colour) return { x: shape[1], y: shape[2], kind: shape[3].split(" ").length };
  const text = line.match(/^<text x="([-\d.]+)" y="([-\d.]+)".*fill="#ffffff".*>([^<]+)<\/text>/);
  return text?.[3] === initial ? { x: text[1], y: text[2], kind: "initial" } : null;
}

/** The new picture with the mover's pieces sliding into place, and a picture of all that is new. */
export function compare(before, after, mover) {
  const [old, lines] = [before, after].map((svg) => svg.split("\n"));
  const [wasDrawn, isDrawn] = [new Set(old), new Set(lines)];
  const gone = old.filter((line) => !isDrawn.has(line)).map((line) => pieceOf(line, mover));
  const slid = (line) => {
    const piece = !wasDrawn.has(line) && pieceOf(line, mover);
    const from = piece && gone.find((each) => each?.kind === piece.kind);
    if (!from) return line;
    const way = `from="${from.x - piece.x} ${from.y - piece.y}" to="0 0"`;
    return `<g><animateTransform attributeName="transform" type="translate" ${way} ${SLIDE}/>${line}</g>`;
  };
  // A box would hide what lies on it.
  const added = lines.slice(1, -1).filter((line) => !wasDrawn.has(line) && !line.startsWith("<rect"));
  const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
  return {
    moving: isStill ? after : lines.map(slid).join("\n"),
    change: added.length ? [lines[0], ...added, "</svg>"].join("\n") : null,
    size: added.length,
  };
}
