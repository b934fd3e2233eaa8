import { Idiomorph } from 'idiomorph';

/** These are the reader's: an open row, what is typed, and what is chosen. */
function isReaders(attribute: string, element: Element): boolean {
  return attribute === 'open' || attribute === 'selected' || (attribute === 'value' && element.matches('input'));
}

/** Makes `shown` like `fresh` in place, so that focus and selection last. `data-keep` is left alone. */
export function morph(shown: Element, fresh: Element): void {
  const focused = document.activeElement;
  void Idiomorph.morph(shown, fresh, {
    callbacks: {
      beforeNodeMorphed: (node, next) =>
        ![node, next].every((one) => one instanceof Element && one.matches('[data-keep]')),
      beforeAttributeUpdated: (attribute, element) => !isReaders(attribute, element),
    },
  });
  // A row loses the focus when it moves.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}
