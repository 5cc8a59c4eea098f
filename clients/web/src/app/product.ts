/** "Orca", or "Orca Dev" when the daemon runs from a checkout. The daemon puts it in the page's title. */
export const PRODUCT = document.title;
