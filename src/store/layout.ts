/** How a value is written as JSON, and read back. */
export interface Layout<T> {
  pack(value: T): unknown;
  unpack(packed: unknown): T;
}

/** Stored as it stands. */
export const PLAIN = 'plain';

type Fields<T> = { [K in keyof Required<T>]: Layout<NonNullable<T[K]>> | typeof PLAIN };

/**
 * An object without its field names: an array of the values that it has, after a number whose bits say which those
 * are. The compiler demands a line for every field. Their order is the format, so a new field goes last.
 */
export function record<T extends object>(fields: Fields<T>): Layout<T> {
  const names = Object.keys(fields);
  const layouts = Object.values<Layout<unknown> | typeof PLAIN>(fields).map((of) => (of === PLAIN ? undefined : of));
  if (2 ** names.length > Number.MAX_SAFE_INTEGER) throw new RangeError('too many fields for the bits of one number');
  return {
    pack(object) {
      const packed: unknown[] = [0];
      let present = 0;
      for (let at = 0, bit = 1; at < names.length; at++, bit *= 2) {
        const value = (object as Record<string, unknown>)[names[at]!];
        if (value === undefined) continue;
        present += bit;
        packed.push(layouts[at]?.pack(value) ?? value);
      }
      packed[0] = present;
      return packed;
    },
    unpack(packed) {
      const values = packed as unknown[];
      const object: Record<string, unknown> = {};
      for (let at = 0, next = 1, present = values[0] as number; present > 0; at++, present = Math.floor(present / 2)) {
        if (present % 2 === 0) continue;
        const value = values[next++];
        object[names[at]!] = layouts[at]?.unpack(value) ?? value;
      }
      return object as T;
    },
  };
}

export function listOf<T>(layout: Layout<T>): Layout<T[]> {
  return {
    pack: (list) => list.map((entry) => layout.pack(entry)),
    unpack: (packed) => (packed as unknown[]).map((entry) => layout.unpack(entry)),
  };
}
