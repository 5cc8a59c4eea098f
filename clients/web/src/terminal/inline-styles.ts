/**
 * xterm.js makes <style> elements, and sets true colours through `style` attributes. The page's policy
 * refuses both, and xterm.js takes no nonce. So, rather than allow every inline style, give the elements that
 * our own script makes the nonce, and route those attributes through the CSS object model, which is allowed.
 */
export function allowOwnStyles(): void {
  const nonce = document.querySelector<HTMLElement>("link[nonce]")?.nonce ?? "";
  const create = document.createElement.bind(document);
  document.createElement = (tag: string) => {
    const element = create(tag);
    if (tag === "style") element.nonce = nonce;
    if (tag === "span") element.setAttribute = setAttribute;
    return element;
  };
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}
