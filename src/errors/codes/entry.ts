/** What an error says when the place that raises it has nothing more exact to say. */
export interface ErrorEntry {
  readonly message: string;
  readonly nextStep: string;
}

export type ErrorTable = Readonly<Record<string, ErrorEntry>>;
