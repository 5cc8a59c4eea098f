import { type Box, type Edge, type Part, type Tile, WHOLE } from "../state/splits.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import { Pane } from "../terminal/pane.ts";
import type { Action } from "../terminal/pane-header.ts";
import type { Undelivered } from "../terminal/undelivered.ts";
import { arrange, h } from "../widgets/dom.ts";
import { Divider, place } from "./divider.ts";
import { compact } from "./layout.ts";
import { type Commands, keysOf } from "./shortcuts.ts";
import { TileView } from "./tile.ts";
import { Welcome } from "./welcome.ts";

/**
 * The open terminals. They are all children of one element, and placed by position: moving a pane within the
 * page would lose its focus and its place in the scrollback.
 */
export class Tiles {
  readonly element = h("div", { className: "tiles" });
  #views = new Map<Tile, TileView>();
  #dividers = new Map<Part, Divider>();
  #shape = "";

  constructor(
    private readonly workspace: Workspace,
    private readonly undelivered: Undelivered,
    private readonly commands: () => Commands,
  ) {}

  get active(): TileView | undefined {
    return this.#views.get(this.workspace.splits.active);
  }

  update(): void {
    const { workspace } = this;
    const { splits } = workspace;
    // Splits stay when the address names no terminal, as in a new tab or after Back. It then follows them.
    const unnamed = splits.divided && splits.active.address && !location.hash;
    if (unnamed && !compact.matches) workspace.rearrange(() => {});
    const { boxes, edges } = this.#layOut();
    const views = new Map<Tile, TileView>();
    for (const [tile, box] of boxes) {
      const view = this.#views.get(tile) ?? this.#newView(tile);
      views.set(tile, view);
      place(view.element, box);
      // Only the tile in that corner has to keep clear of an installed app's window controls.
      view.element.classList.toggle("corner", box.top === 0 && box.left + box.width > 0.999);
    }
    for (const [tile, view] of this.#views) if (!views.has(tile)) view.dispose();
    const dividers = new Map<Part, Divider>();
    for (const edge of edges) {
      const divider = this.#dividers.get(edge.part) ?? new Divider(workspace, edge);
      dividers.set(edge.part, divider);
      divider.update(edge);
    }
    [this.#views, this.#dividers] = [views, dividers];
    this.element.classList.toggle("divided", views.size > 1);
    arrange(
      this.element,
      [...views.values(), ...dividers.values()].map(({ element }) => element),
    );
    // A pane also shows its host's connection, and offers actions that depend on the splits.
    const shape = [
      views.size,
      compact.matches,
      ...workspace.hosts.map(({ client }) => client.state.name),
    ].join();
    for (const view of views.values()) view.update(shape !== this.#shape);
    this.#shape = shape;
  }

  dispose(): void {
    for (const view of this.#views.values()) view.dispose();
  }

  /** A narrow window shows the active tile alone, or else the list. */
  #layOut(): { boxes: Map<Tile, Box>; edges: Edge[] } {
    const { splits, selected } = this.workspace;
    if (!compact.matches) return splits.layOut();
    return { boxes: new Map(selected && [[splits.active, WHOLE]]), edges: [] };
  }

  #newView(tile: Tile): TileView {
    const { workspace, undelivered } = this;
    const newPane = (entry: Entry) =>
      new Pane(workspace, entry, undelivered, { actions: () => this.#actions(tile) });
    return new TileView(workspace, tile, new Welcome(workspace, this.commands), newPane);
  }

  #actions(tile: Tile): Action[] {
    const offered = this.commands();
    const all = [
      ["splitRight", "splitRight", "Split right"],
      ["splitDown", "splitDown", "Split down"],
      ["unsplit", "close", "Remove split"],
    ] as const;
    return all
      .filter(([name]) => offered[name])
      .map(([name, icon, label]) => {
        const run = () => {
          this.workspace.splits.active = tile;
          this.commands()[name]?.();
        };
        return { icon, label, keys: keysOf(name), run };
      });
  }
}
