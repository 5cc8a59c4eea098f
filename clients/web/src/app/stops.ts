// The sidebar's stops are what ↓ and ↑ move between: the inbox's items, the filter, and the terminals.

function stopsAround(element: Element): HTMLElement[] {
  return [...(element.closest(".sidebar")?.querySelectorAll<HTMLElement>(".stop") ?? [])];
}

export function moveBetweenStops(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stop = target.closest("[data-address]")?.querySelector<HTMLElement>(".stop") ?? target;
  if (!step || !stop.matches(".stop")) return;
  event.preventDefault();
  const stops = stopsAround(target);
  stops[stops.indexOf(stop) + step]?.focus();
}

/** Call it while `leaving` is still in the page. It returns a function that focuses the nearest stop left. */
export function focusAfter(leaving: Element): () => void {
  const stops = stopsAround(leaving);
  const index = stops.findIndex((stop) => leaving.contains(stop));
  const nearest = [...stops.slice(index), ...stops.slice(0, index).reverse()];
  // Focusing the filter would raise a phone's keyboard.
  const takes = (stop: HTMLElement) => !stop.matches(".handheld input");
  return () => nearest.find((stop) => stop.isConnected && !leaving.contains(stop) && takes(stop))?.focus();
}

/** The row or the item of the inbox that has the focus. */
export function focusedRow(): HTMLElement | undefined {
  return document.activeElement?.closest<HTMLElement>(".sidebar [data-address]") ?? undefined;
}
