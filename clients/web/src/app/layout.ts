/** Where the list and a terminal take turns on the screen. The style sheets see it as `.compact`. */
export const compact = matchMedia("(max-width: 700px), (pointer: coarse) and (max-height: 500px)");

/** A phone or tablet. It gets the key row, and never resizes a terminal by looking at it. */
export const handheld = matchMedia("(max-width: 700px), (pointer: coarse)");

/** An Apple device, whose keyboard has ⌘ and Option. */
export const MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** Keep the app inside what an on-screen keyboard leaves. Safari slides the page away instead. */
export function followKeyboard(): void {
  const root = document.documentElement;
  const update = () => {
    root.classList.toggle("compact", compact.matches);
    root.classList.toggle("handheld", handheld.matches);
    // A pinch also shrinks the visual viewport, and the layout must not follow that.
    if (!visualViewport || visualViewport.scale > 1.01) return;
    root.style.setProperty("--visible-height", `${visualViewport.height}px`);
    root.style.setProperty("--visible-top", `${visualViewport.offsetTop}px`);
  };
  visualViewport?.addEventListener("resize", update);
  visualViewport?.addEventListener("scroll", update);
  for (const query of [compact, handheld]) query.addEventListener("change", update);
  update();
}
