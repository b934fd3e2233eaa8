function keyOf(node: Node): string {
  return node instanceof Element ? `${node.nodeName} ${node.id || (node.getAttribute('data-key') ?? '')}` : '';
}

function patchAttributes(shown: Element, fresh: Element): void {
  // Whether a <details> is open is up to the reader.
  for (const name of shown.getAttributeNames())
    if (name !== 'open' && !fresh.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of fresh.attributes)
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
}

/** Makes `shown` like `fresh` in place, so that focus, selection and open rows last. `data-keep` is left alone. */
export function patch(shown: Node, fresh: Node): void {
  if (!(shown instanceof Element && fresh instanceof Element)) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown.hasAttribute('data-keep') && fresh.hasAttribute('data-keep')) return;
  patchAttributes(shown, fresh);

  const spare = new Map<string, ChildNode[]>();
  for (const child of shown.childNodes) spare.set(keyOf(child), [...(spare.get(keyOf(child)) ?? []), child]);
  const children = Array.from(fresh.childNodes, (child) => {
    const match = spare.get(keyOf(child))?.shift();
    if (match) patch(match, child);
    return match ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  for (const [index, child] of children.entries())
    if (shown.childNodes[index] !== child) shown.insertBefore(child, shown.childNodes[index] ?? null);
}
