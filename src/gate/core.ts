import { type Log, silentLog } from '../errors/log.js';
import type { Settings } from '../settings/settings.js';
import { postgresState, type State, sqliteState } from '../store/state/state.js';
import { Identities } from '../trust/identities.js';
import { Pins } from '../trust/pins.js';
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
  const gate = new Gate({ settings, pacer, pins, clock, resolver, connector });
  const instances = new Map<unknown, Closable>();
  const shared = <Kept extends Closable>(kind: new (core: Core) => Kept): Kept => {
    if (!instances.has(kind)) instances.set(kind, new kind(core));
    return instances.get(kind) as Kept;
  };
  const close = (): Promise<void> => {
    for (const instance of instances.values()) instance.close();
    return state.sql.close();
  };
  const core = { settings, clock, log, state, pins, identities, gate, shared, close };
  return core;
}
