import { placeOf } from "../state/address.ts";
import { Gaze } from "../state/gaze.ts";
import type { Tile } from "../state/splits.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import type { Pane } from "../terminal/pane.ts";
import { fill, h } from "../widgets/dom.ts";
import type { Welcome } from "./welcome.ts";

/** One tile of the splits, with the pane of its terminal. */
export class TileView {
  readonly element = h("div", { className: "tile" });
  pane: Pane | undefined;
  #gaze: Gaze | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly tile: Tile,
    private readonly welcome: Welcome,
    private readonly newPane: (entry: Entry) => Pane,
  ) {
    const activate = () => {
      if (this.#isActive) return;
      workspace.rearrange((splits) => {
        splits.active = tile;
      });
    };
    for (const type of ["focusin", "pointerdown"])
      this.element.addEventListener(type, activate, { capture: true });
    fill(this.element, welcome.element);
  }

  get #isActive(): boolean {
    return this.workspace.splits.active === this.tile;
  }

  /** Call once the element is in the page. `force` also updates a pane whose terminal is as it was. */
  update(force: boolean): void {
    const { address } = this.tile;
    const entry = this.workspace.find(address);
    const before = this.pane?.entry;
    this.element.classList.toggle("active", this.#isActive);
    const switched = entry?.address !== before?.address || entry?.host !== before?.host;
    if (switched) this.#replace(entry);
    else if (entry && (force || entry.terminal !== before?.terminal)) this.pane?.update(entry);
    if (entry) return;
    const place = placeOf(address ?? "");
    const host = place && this.workspace.hosts.find(({ environment }) => environment === place.environment);
    this.welcome.update(!!host && !host.terminals);
  }

  /** The user has turned to this tile. */
  enter(): void {
    if (this.pane) this.pane.focus();
    else this.welcome.element.focus();
    this.#gaze?.see();
  }

  dispose(): void {
    this.#gaze?.stop();
    this.pane?.dispose();
    this.#gaze = this.pane = undefined;
  }

  #replace(entry: Entry | undefined): void {
    const hadFocus = this.element.contains(document.activeElement);
    this.dispose();
    const pane = entry && this.newPane(entry);
    this.pane = pane;
    fill(this.element, (pane ?? this.welcome).element);
    if (!pane) return;
    pane.start({ focus: hadFocus });
    this.#gaze = new Gaze({
      entry: () => pane.entry,
      look: (looking) => pane.look(looking),
      isActive: () => this.#isActive,
      contains: (target) => this.element.contains(target),
    });
    if (this.#isActive) this.enter();
  }
}
