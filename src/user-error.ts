/** A problem that the person at the terminal can mend. It is printed as one line, with no stack. */
export class UserError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = 1,
  ) {
    super(message);
  }
}

/** An option, variable or argument with a value that cannot be used. */
export class BadValue extends UserError {
  constructor(message: string) {
    super(message, 2);
  }
}

export async function exitOnUserError(command: () => Promise<unknown>): Promise<void> {
  try {
    await command();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    console.error(`turnwatch: ${error.message.replace(/\p{Cc}+/gu, ' ')}`);
    process.exitCode = error.exitCode;
  }
}
