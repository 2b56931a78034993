/** A parser to fuzz. Every file in targets/ exports a list of these as `targets`. */
export interface FuzzTarget {
  readonly name: string;
  /** Valid inputs, which are cut, spliced, repeated and corrupted. */
  readonly samples: readonly (string | Buffer)[];
  /** It may refuse its input with a PorchlightError. Any other throw is a fault, as is more than linear time. */
  parse(input: Buffer): unknown;
}
