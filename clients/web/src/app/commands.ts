import { showNewTerminal } from "../dialogs/new-terminal.ts";
import { showSearch } from "../dialogs/search.ts";
import { showSettings } from "../dialogs/settings.ts";
import { showClose, showRename } from "../dialogs/terminal-actions.ts";
import { needOf } from "../state/needs.ts";
import type { Direction } from "../state/splits.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import type { InboxList } from "./inbox-list.ts";
import { compact } from "./layout.ts";
import type { Commands } from "./shortcuts.ts";
import { focusAfter, focusedRow } from "./stops.ts";
import type { TerminalList } from "./terminal-list.ts";
import type { Tiles } from "./tiles.ts";

interface Views {
  list: TerminalList;
  inbox: InboxList;
  tiles: Tiles;
}

/** What the user can do just now. */
export function commandsOf(workspace: Workspace, { list, inbox, tiles }: Views): Commands {
  const { local, selected } = workspace;
  return {
    ...(local.canControl && { create: () => showNewTerminal(workspace) }),
    ...(local.status && { settings: () => showSettings(workspace) }),
    next: () => step(workspace, 1),
    previous: () => step(workspace, -1),
    attention: () => step(workspace, 1, ({ terminal }) => !!needOf(terminal)),
    inbox: () => inbox.answerFirst(),
    list: () => (compact.matches && selected ? workspace.backToList() : list.focus()),
    searchAll: () => showSearch(workspace, (match) => tiles.active?.pane?.reveal(match)),
    ...(!compact.matches && splitCommands(workspace, list)),
    ...tiles.active?.pane?.commands(),
    ...rowCommands(workspace),
  };
}

export function closeRow(workspace: Workspace, row: HTMLElement): void {
  const entry = workspace.find(row.dataset.address);
  if (!entry?.host.canControl) return;
  const focusNext = focusAfter(row);
  // By the time of the reply, the user may have gone on to another row.
  showClose(workspace, entry, () => (focusedRow() ?? row) === row && focusNext());
}

/** Open a terminal in the active tile, or in a new one beside it. */
export function openRow(workspace: Workspace, address: string, beside: boolean): void {
  const { splits } = workspace;
  const shown = splits.tiles.some((tile) => tile.address === address);
  if (beside && !shown && !compact.matches && !splits.full && splits.active.address) splits.split("row");
  workspace.open(address);
}

/** While a row has the focus, these act on its terminal rather than on the open one. */
function rowCommands(workspace: Workspace): Commands {
  const row = focusedRow();
  if (!row) return {};
  const entry = workspace.find(row.dataset.address);
  return { close: () => closeRow(workspace, row), rename: () => entry?.host.canControl && showRename(entry) };
}

function splitCommands(workspace: Workspace, list: TerminalList): Commands {
  const { splits } = workspace;
  const split = (direction: Direction) => () => {
    workspace.rearrange(() => splits.split(direction));
    list.focus();
  };
  const thenEnter = (change: () => void) => () => {
    workspace.rearrange(change);
    workspace.opened.raise();
  };
  const turn = (by: number) =>
    thenEnter(() => {
      const { tiles, active } = splits;
      splits.active = tiles.at((tiles.indexOf(active) + by) % tiles.length) ?? active;
    });
  return {
    ...(!splits.full && { splitRight: split("row"), splitDown: split("column") }),
    ...(splits.divided && {
      nextSplit: turn(1),
      previousSplit: turn(-1),
      unsplit: thenEnter(() => splits.remove(splits.active)),
    }),
  };
}

/** Open the nearest terminal in one direction that `fits`, going round the list. */
function step(workspace: Workspace, direction: 1 | -1, fits = (_: Entry) => true): void {
  const entries = direction === 1 ? workspace.entries : workspace.entries.reverse();
  const after = entries.findIndex(({ address }) => address === workspace.splits.active.address) + 1;
  const found = [...entries.slice(after), ...entries.slice(0, after)].find(fits);
  if (found) workspace.open(found.address);
}
