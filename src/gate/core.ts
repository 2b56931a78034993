import { type Log, silentLog } from '../errors/log.js';
import type { Settings } from '../settings/settings.js';
import { postgresState, type State, sqliteState } from '../store/state/state.js';
import { Identities } from '../trust/identities.js';
import { type CertificateChange, Pins } from '../trust/pins.js';
import { openTrustStore } from '../trust/trust-store.js';
import { type Connector, systemConnector } from '../wire/connect.js';
import { type Clock, systemClock } from './clock.js';
import { Gate } from './gate.js';
import { Pacer } from './pacer.js';
import { withMemoryFallback } from './pacing-fallback.js';
import { type Resolver, systemResolver } from './resolve-host.js';

/** The gate and what it stands on. Every feature is built from one of these. */
export interface Core {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly log: Log;
  readonly state: State;
  readonly pins: Pins;
  readonly identities: Identities;
  readonly gate: Gate;
  /** This core's one instance of what a feature keeps between calls. It is made at first use, and closed with the core. */
  shared<Kept extends Closable>(kind: new (core: Core) => Kept): Kept;
  /**
   * This core with another gate, which goes on past the changes of certificate that `isExcused` picks. No pin is changed,
   * and the two gates share no cached robots.txt.
   */
  excusing(isExcused: (change: CertificateChange) => boolean): Core;
  close(): Promise<void>;
}

interface Closable {
  close(): void;
}

/** The outside world, for tests and embedders to replace. */
export interface Surroundings {
  readonly clock?: Clock;
  readonly log?: Log;
  readonly resolver?: Resolver;
  readonly connector?: Connector;
}

/** Nothing is opened until it is first needed. */
export function createCore(settings: Settings, surroundings: Surroundings = {}): Core {
  const { clock = systemClock, log = silentLog, resolver = systemResolver, connector = systemConnector } = surroundings;
  const now = (): number => clock.now();
  const { databaseUrl } = settings.general;
  const state = databaseUrl ? postgresState(databaseUrl) : sqliteState(settings.places.stateFile, now);
  const trustStore = openTrustStore(state, settings.places);
  const pins = new Pins(trustStore, settings.gemini, now);
  const identities = new Identities(trustStore, settings.gemini.clientCertsEnabled, now);
  // Replicas that each fell back to their own memory would together break the ceiling.
  const pacer = new Pacer(databaseUrl ? state.pacing : withMemoryFallback(state.pacing, now, log));
  const parts = { settings, pacer, pins, robotsReads: state.robotsReads, clock, resolver, connector };
  const closing = new AbortController();
  const gate = new Gate({ ...parts, closed: closing.signal });
  const excusing: Core['excusing'] = (isExcused) => {
    const verify: Pins['verify'] = (endpoint, der) => pins.verify(endpoint, der, isExcused);
    return { ...core, gate: new Gate({ ...parts, pins: { verify } }) };
  };
  const instances = new Map<unknown, Closable>();
  const shared = <Kept extends Closable>(kind: new (core: Core) => Kept): Kept => {
    if (!instances.has(kind)) instances.set(kind, new kind(core));
    return instances.get(kind) as Kept;
  };
  const close = (): Promise<void> => {
    closing.abort();
    for (const instance of instances.values()) instance.close();
    return state.sql.close();
  };
  const core: Core = { settings, clock, log, state, pins, identities, gate, shared, excusing, close };
  return core;
}
