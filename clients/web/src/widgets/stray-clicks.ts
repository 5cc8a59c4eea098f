/**
 * The first half of a double click can remove its button, and bring another under the pointer: the next
 * terminal's trash, or the answer to the next question. Such a second half is dropped.
 */
export function ignoreStrayClicks(): void {
  let first: Element | null = null;
  const listener = (event: MouseEvent) => {
    const control = (event.target as Element).closest("button, a");
    if (event.detail < 2) first = control;
    if (event.detail < 2 || !control || control === first) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["mousedown", "click"] as const) addEventListener(type, listener, { capture: true });
}
