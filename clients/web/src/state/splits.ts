// How the desktop's room is divided: a tree of rows and columns, whose leaves each show one terminal.

export type Direction = "row" | "column";

export interface Tile {
  /** Its part of the group's width or height. The shares of a group add up to 1. */
  share: number;
  /** Unset while the tile waits for the user to choose a terminal. */
  address?: string;
}

export interface Group {
  share: number;
  direction: Direction;
  parts: Part[];
}

export type Part = Tile | Group;

/** In fractions of the whole room. */
export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** The edge between `part` and the one before it. */
export interface Edge {
  part: Part;
  before: Part;
  direction: Direction;
  box: Box;
  /** The width of their row, or the height of their column. */
  span: number;
}

export interface SavedSplits {
  root: Group;
  active: number;
}

export const WHOLE: Box = { left: 0, top: 0, width: 1, height: 1 };
const MOST_TILES = 12;

export class Splits {
  #root: Group = { share: 1, direction: "row", parts: [{ share: 1 }] };
  /** The tile that the keyboard is in, and that the next terminal opens in. */
  active: Tile;

  constructor(saved?: SavedSplits) {
    if (saved && isPart(saved.root) && "parts" in saved.root) this.#root = saved.root;
    this.active = this.tiles[saved?.active ?? 0] ?? (this.tiles[0] as Tile);
  }

  get saved(): SavedSplits {
    return { root: this.#root, active: this.tiles.indexOf(this.active) };
  }

  /** In reading order. */
  get tiles(): Tile[] {
    return tilesOf(this.#root);
  }

  get divided(): boolean {
    return this.tiles.length > 1;
  }

  get full(): boolean {
    return this.tiles.length >= MOST_TILES;
  }

  /** A terminal has one size, so one that is on show already is not shown a second time. */
  show(address: string | undefined): void {
    const shown = address && this.tiles.find((tile) => tile.address === address);
    if (shown) this.active = shown;
    else if (address || !this.divided) this.active.address = address;
  }

  /** Add an empty tile after the active one, and make that active. */
  split(direction: Direction): void {
    const { active } = this;
    const group = this.#groupOf(active) as Group;
    const index = group.parts.indexOf(active);
    this.active = { share: 0.5 };
    if (group.parts.length === 1) group.direction = direction;
    if (group.direction === direction) {
      group.parts.splice(index + 1, 0, this.active);
      for (const part of group.parts) part.share = 1 / group.parts.length;
    } else {
      group.parts[index] = { share: active.share, direction, parts: [active, this.active] };
      active.share = 0.5;
    }
  }

  remove(tile: Tile): void {
    const { tiles } = this;
    const group = this.#groupOf(tile);
    if (!group || tiles.length === 1) return;
    if (tile === this.active) this.active = (tiles[tiles.indexOf(tile) - 1] ?? tiles[1]) as Tile;
    group.parts = group.parts.filter((part) => part !== tile);
    for (const part of group.parts) part.share /= 1 - tile.share;
    const [only, second] = group.parts as [Part, Part?];
    if (second) return;
    const outer = this.#groupOf(group);
    only.share = group.share;
    if (outer) outer.parts[outer.parts.indexOf(group)] = only;
    else if ("parts" in only) this.#root = only;
  }

  /** Move an edge by a fraction of the whole room, leaving both sides at least `least` of it. */
  move({ before, part, span }: Edge, distance: number, least: number): void {
    const both = before.share + part.share;
    const smallest = Math.min(least / span, both / 2);
    before.share = Math.min(Math.max(before.share + distance / span, smallest), both - smallest);
    part.share = both - before.share;
  }

  layOut(): { boxes: Map<Tile, Box>; edges: Edge[] } {
    const boxes = new Map<Tile, Box>();
    const edges: Edge[] = [];
    const place = (whole: Part, room: Box) => {
      if (!("parts" in whole)) return void boxes.set(whole, room);
      const { direction, parts } = whole;
      const [start, size] = direction === "row" ? (["left", "width"] as const) : (["top", "height"] as const);
      let at = room[start];
      parts.forEach((part, index) => {
        const box = { ...room, [start]: at, [size]: room[size] * part.share };
        const before = parts[index - 1];
        if (before) edges.push({ part, before, direction, box: { ...box, [size]: 0 }, span: room[size] });
        place(part, box);
        at += box[size];
      });
    };
    place(this.#root, WHOLE);
    return { boxes, edges };
  }

  #groupOf(wanted: Part, group = this.#root): Group | undefined {
    if (group.parts.includes(wanted)) return group;
    return group.parts
      .map((part) => ("parts" in part ? this.#groupOf(wanted, part) : undefined))
      .find(Boolean);
  }
}

function tilesOf(part: Part): Tile[] {
  return "parts" in part ? part.parts.flatMap(tilesOf) : [part];
}

/** What a browser has stored may be damaged. */
function isPart(part: Part | null): boolean {
  if (!part || !(part.share > 0)) return false;
  if (!("parts" in part)) return typeof (part.address ?? "") === "string";
  return Array.isArray(part.parts) && part.parts.length > 0 && part.parts.every(isPart);
}
