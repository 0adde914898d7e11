// Dividing a rectangle by size into tiles that are nearly square (Bruls, Huizing and van Wijk).

function worstRatio(largest, smallest, total, side) {
  const thickness = total / side;
  return Math.max(largest / thickness ** 2, thickness ** 2 / smallest);
}

// A tile for each of the sizes, which are sorted largest first.
export function squarify(sizes, { x, y, width, height }) {
  const unit = (width * height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map(size => size * unit);
  const tiles = [];
  while (tiles.length < areas.length) {
    const side = Math.min(width, height);
    const first = tiles.length;
    let end = first + 1;
    let total = areas[first];
    const ratioUpTo = (last, sum) => worstRatio(areas[first], areas[last], sum, side);
    while (end < areas.length && ratioUpTo(end, total + areas[end]) <= ratioUpTo(end - 1, total)) total += areas[end++];

    const thickness = total / side;
    const isColumn = width >= height;
    let along = 0;
    for (const area of areas.slice(first, end)) {
      const length = area / thickness;
      if (isColumn) tiles.push({ x, y: y + along, width: thickness, height: length });
      else tiles.push({ x: x + along, y, width: length, height: thickness });
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return tiles;
}
