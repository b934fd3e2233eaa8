import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { BadValue } from '../user-error.js';

// Each parser takes a label for its errors, such as "--port" or "TURNWATCH_PORT", and the value as it was typed.

export type Parser<T> = (label: string, typed: string) => T;

export function variableFor(option: string): string {
  return `TURNWATCH_${option.toUpperCase().replaceAll('-', '_')}`;
}

function refuse(label: string, typed: string, expected: string): never {
  throw new BadValue(`${label} is ${JSON.stringify(typed)}, but must be ${expected}`);
}

export const text: Parser<string> = (label, typed) => typed.trim() || refuse(label, typed, 'given a value');

/** Neither a settings file nor a client that spawns the tap gets a shell's help with the home folder. */
export const folder: Parser<string> = (label, typed) =>
  resolve(text(label, typed).replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => homedir()));

export function positive(unit: string, suffix: string): Parser<number> {
  return (label, typed) => {
    const value = Number(new RegExp(`^(\\d+\\.?\\d*|\\.\\d+) ?${suffix}?$`, 'i').exec(typed.trim())?.[1]);
    return value > 0 && value <= 1e6 ? value : refuse(label, typed, `a number of ${unit} above 0 and up to 1000000`);
  };
}

export const seconds = positive('seconds', 's');

export const port: Parser<number> = (label, typed) =>
  /^\d{1,5}$/.test(typed.trim()) && Number(typed) <= 65_535
    ? Number(typed)
    : refuse(label, typed, 'a port from 0 to 65535');

export function choice<T extends string>(...allowed: T[]): Parser<T> {
  return (label, typed) =>
    allowed.find((value) => value === typed.trim().toLowerCase()) ?? refuse(label, typed, allowed.join(' or '));
}

export const yesOrNo: Parser<boolean> = (label, typed) => {
  if (/^(1|true|yes|on)$/i.test(typed.trim())) return true;
  return /^(0|false|no|off)$/i.test(typed.trim()) ? false : refuse(label, typed, 'true or false');
};

/** Its error leaves the value out, because a URL can be a secret. */
export const url: Parser<string> = (label, typed) => {
  if (/^https?:$/.test(URL.parse(typed.trim())?.protocol ?? '')) return typed.trim();
  throw new BadValue(`${label} is not an http or https URL`);
};
