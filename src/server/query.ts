import Type, { type TObject } from 'typebox';
import { BadValue } from '../user-error.js';

const FIELD = Type.Optional(Type.String({ maxLength: 500 }));

/** A query string of optional fields, each as it was typed. */
export function querySchema<Name extends string>(names: readonly Name[]): TObject<Record<Name, typeof FIELD>> {
  return Type.Object(Object.fromEntries(names.map((name) => [name, FIELD])) as Record<Name, typeof FIELD>);
}

/** A misspelt field would otherwise pass for none, and give a wrong answer that looks right. */
export function refuseUnknown(query: object, names: readonly string[]): void {
  const unknown = Object.keys(query).find((name) => !names.includes(name));
  if (unknown) throw new BadValue(`${JSON.stringify(unknown)} is not one of ${names.join(', ')}`);
}
