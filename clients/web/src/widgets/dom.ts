type Child = Node | string | false | null | undefined;
type Tag = keyof HTMLElementTagNameMap;

/** Make an element. Strings become text nodes: nothing in this app is ever parsed as markup. */
export function h<T extends Tag>(
  tag: T,
  properties: Partial<HTMLElementTagNameMap[T]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[T] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => !!child));
}

/** Like `fill`, but a child that is already in place is left alone, so that it keeps the focus. */
export function arrange(parent: Element, children: Element[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** Set properties, leaving alone those that are right already: even the same value would restyle the element. */
export function assign<T extends Element>(element: T, properties: Partial<T>): void {
  for (const name of Object.keys(properties) as (keyof T)[]) {
    if (element[name] !== properties[name]) element[name] = properties[name] as T[keyof T];
  }
}

/** Setting the same text again would make a screen reader repeat a live region. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** An SVG of one path. */
export function drawing(className: string, viewBox: string, outline: string): SVGSVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.classList.add(className);
  svg.setAttribute("viewBox", viewBox);
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", outline);
  return svg;
}
