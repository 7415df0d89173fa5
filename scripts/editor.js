/** Bundles the extension and its webviews. */
export async function buildEditor() {}
