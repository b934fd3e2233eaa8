const CONFIRM_MS = 2000;

async function copy(source: Element): Promise<string> {
  try {
    await navigator.clipboard.writeText(source.textContent);
    return 'Copied';
  } catch {
    // Browsers keep the clipboard from a page that came over plain HTTP from another machine.
    getSelection()?.selectAllChildren(source);
    return 'Selected';
  }
}

export function enableCopying(): void {
  document.addEventListener('click', (event) => {
    const button = (event.target as Element).closest<HTMLElement>('[data-copy]');
    if (!button) return;
    const label = button.firstElementChild!;
    void copy(document.getElementById(button.dataset.copy!)!).then((result) => {
      label.textContent = result;
      setTimeout(() => (label.textContent = 'Copy'), CONFIRM_MS);
    });
  });
}
