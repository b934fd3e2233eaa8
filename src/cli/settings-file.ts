import { BadValue } from '../user-error.js';

// The settings file is read as a shell reads assignments, so that a value means the same to both. Node's parseEnv and
// dotenv do not: they end a value at any "#". Nothing is run, and no error quotes a value, which may be a secret.

type Variables = Record<string, string | undefined>;

const ASSIGNMENT = /^\s*(?:export\s+)?(\w+)\s*=(.*)$/s;
const VARIABLE = String.raw`\$(?:[A-Za-z_]\w*|\{[A-Za-z_]\w*\})`;
/** What a shell would run, or fill in from its own state. */
const SHELL_CODE = String.raw`\$[{($!#*?@\d-]|` + '`';
const UNQUOTED_PIECE = new RegExp(
  [
    String.raw`'[^']*'`,
    String.raw`"(?:[^"\\]|\\.)*"`,
    String.raw`\\.`,
    VARIABLE,
    SHELL_CODE,
    String.raw`(?<=^\s*|(?<!\\)(?:\\\\)*:)~(?=[/:\s]|$)`,
    String.raw`\s+(?:#.*|$|(?:TURNWATCH|OTEL)_\w+=)`,
    String.raw`^\s+`,
    String.raw`['"\\;]`,
  ].join('|'),
  'gs',
);
const QUOTED_PIECE = new RegExp([String.raw`\\[$"\\` + '`]', VARIABLE, SHELL_CODE].join('|'), 'g');

function valueOf(typed: string, variables: Variables, where: string): string {
  const refuse = (what: string, fix: string = 'put the value in single quotes'): never => {
    throw new BadValue(`${where} ${what}: ${fix}`);
  };
  const expand = (piece: string): string => {
    if (piece.startsWith('\\')) return piece.slice(1);
    const name = /^\$\{?([A-Za-z_]\w*)/.exec(piece)?.[1];
    if (!name) return refuse('has a $ or ` that a shell would act on');
    // A shell would put nothing there, and so cut a password short without a word.
    return Object.hasOwn(variables, name) ? variables[name]! : refuse('has a $ that names no variable');
  };
  return typed.replace(UNQUOTED_PIECE, (piece) => {
    if (piece === "'" || piece === '"')
      return refuse('has a quote that is not closed', 'close it, or put a \\ before it');
    if (piece === '\\') return refuse('ends with a \\', 'write the value on one line');
    if (piece === ';') return refuse('has a ; at which a shell would end the value');
    if (piece === '~') return variables.HOME ?? piece;
    if (piece.startsWith("'")) return piece.slice(1, -1);
    if (piece.startsWith('"')) return piece.slice(1, -1).replace(QUOTED_PIECE, expand);
    if (/^\s+\w/.test(piece)) return refuse('has two settings', 'give each a line of its own');
    return /^\s/.test(piece) ? '' : expand(piece);
  });
}

/**
 * The file's settings, by their names in upper case. The last line for a name wins. Where a shell would fail, at a
 * space around the "=" or at an unquoted space or "&" within a value, the line is taken as it was plainly meant.
 */
export function parseSettings(text: string, file: string, environment: Variables): Map<string, string> {
  const settings = new Map<string, string>();
  const variables = { ...environment };
  for (const [index, line] of text.split(/\r\n|\r|\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const where = `line ${index + 1} of ${file}`;
    const [, name, typed] = ASSIGNMENT.exec(line) ?? [];
    if (!name) throw new BadValue(`${where} is not NAME=value`);
    variables[name] = valueOf(typed!, variables, where);
    settings.set(name.toUpperCase(), variables[name]);
  }
  return settings;
}
