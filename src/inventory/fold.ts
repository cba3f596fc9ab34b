import { compareText, sortedBy } from "../base/order.ts";

/** Every combination of one number from each axis: `x[1-2]c[0-3]` has two axes. */
type Box = string[][];

const compareDigits = (a: string, b: string): number => a.length - b.length || compareText(a, b);

function compareBoxes(a: Box, b: Box): number {
  for (const [axis, numbers] of a.entries()) {
    const order = compareDigits(numbers[0] ?? "", b[axis]?.[0] ?? "");
    if (order !== 0) return order;
  }
  return 0;
}

/** Joins the boxes that differ on this axis alone. */
function mergeAlong(boxes: Box[], axis: number): Box[] {
  const merged = new Map<string, Box>();
  for (const box of boxes) {
    const rest = box.toSpliced(axis, 1).join(" ");
    const twin = merged.get(rest);
    if (twin) for (const number of box[axis] ?? []) twin[axis]?.push(number);
    else merged.set(rest, box);
  }
  for (const box of merged.values()) box[axis]?.sort(compareDigits);
  return [...merged.values()];
}

function foldNumbers(numbers: string[]): string {
  if (numbers.length === 1) return numbers.join();
  const runs: { first: string; last: string }[] = [];
  for (const number of numbers) {
    const run = runs.at(-1);
    const width = run?.first.startsWith("0") && run.first !== "0" ? run.first.length : 0;
    const next = run && String(BigInt(run.last) + 1n).padStart(width, "0");
    if (run && number === next && (width === 0 || number.length === width)) run.last = number;
    else runs.push({ first: number, last: number });
  }
  return `[${runs.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join()}]`;
}

/** Names as ranges, the way `nodeset -f` writes them: `ncn-m001,ncn-w[001-003,007]`. */
export function foldHosts(names: readonly string[]): string {
  const shapes = new Map<string, Box[]>();
  for (const name of new Set(names)) {
    // A range in an IPv6 address could not be read back as a pattern.
    const numbers = name.includes(":") ? [] : (name.match(/\d+/g) ?? []);
    const shape = numbers.length > 0 ? name.replace(/\d+/g, "%") : name;
    const boxes = shapes.get(shape) ?? [];
    shapes.set(shape, boxes);
    boxes.push(numbers.map((number) => [number]));
  }
  return sortedBy(shapes, ([shape]) => shape)
    .flatMap(([shape, points]) => {
      let boxes = points;
      for (let axis = (boxes[0]?.length ?? 0) - 1; axis >= 0; axis--) boxes = mergeAlong(boxes, axis);
      return boxes.sort(compareBoxes).map((box) => {
        const axes = box.map(foldNumbers);
        return shape.replace(/%/g, (mark) => axes.shift() ?? mark);
      });
    })
    .join();
}
