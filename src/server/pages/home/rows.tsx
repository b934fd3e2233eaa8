import type { ComponentChildren, VNode } from 'preact';
import { grouped } from '../../../core/explain/numbers.js';

const SHOWN_AT_FIRST = 5;

interface RowsProps {
  /** Names the fold, so that it stays open through an update. */
  id: string;
  rows: VNode[];
  /** How many there are, if not all have a row. */
  total?: number;
  /** What follows the last row. */
  children?: ComponentChildren;
}

/** A list that shows its first few rows, so that a bad day does not push all else off the screen. */
export function Rows({ id, rows, total = rows.length, children }: RowsProps): VNode {
  return (
    <div class="card rows">
      <ul>{rows.slice(0, SHOWN_AT_FIRST)}</ul>
      {rows.length > SHOWN_AT_FIRST && (
        <details id={id}>
          <summary>{grouped(total - SHOWN_AT_FIRST)} more</summary>
          <ul>{rows.slice(SHOWN_AT_FIRST)}</ul>
          {children}
        </details>
      )}
    </div>
  );
}
