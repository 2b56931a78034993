/** What went wrong, as far as code that handles an error needs to know. */
export type ErrorKind =
  | 'request' // What was asked for is not valid, or cannot be done.
  | 'operator' // A setting, a quota or `forget` rules it out.
  | 'robots' // The site's owner has said no.
  | 'dns'
  | 'connection'
  | 'certificate'
  | 'malformed' // The reply breaks the protocol.
  | 'temporary' // The site is there, and cannot answer now.
  | 'permanent'
  | 'wait' // Nothing was sent, because it is not yet this request's turn.
  | 'absent' // The library does not hold it.
  | 'store' // A database file cannot be used.
  | 'locked' // Another process is using it.
  | 'system'; // Anything else on this computer's side.

/** An error's details, written out for a terminal. */
export interface AdviceFacts {
  /** Such as "2 minutes". */
  readonly wait?: string;
  /** The arguments of `porchlight trust pin` that accept a new certificate. */
  readonly pin?: string;
}

export interface ErrorEntry {
  readonly kind: ErrorKind;
  /** Used, like `nextStep`, when the place that raises the error has nothing more exact to say. */
  readonly message: string;
  readonly nextStep: string;
  /** The next step for a person at a terminal, who sees no fields and has commands in place of tools. */
  readonly forPerson?: (facts: AdviceFacts) => string;
  /** The next step for a visitor to the portal, who has neither. */
  readonly forVisitor?: string;
  /** The message, where the database file is known. */
  readonly aboutFile?: (name: string) => string;
}

export type ErrorTable = Readonly<Record<string, ErrorEntry>>;
