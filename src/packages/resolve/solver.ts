// Chooses one version of each package by backtracking. It knows nothing of Python or of where versions come from.

/** How often a package is put off for the sake of a later one, before the search only goes back. */
const MOST_DEFERRALS = 2;

export interface Demand {
  name: string;
  extras: string[];
}

export interface Provider<D extends Demand, C> {
  /** Those that meet all the demands, the most wanted first. */
  candidates(name: string, demands: D[]): AsyncIterable<C>;
  meets(candidate: C, demand: D): boolean;
  /** What the candidate always needs where `extra` is "", and otherwise what that extra adds. */
  dependencies(candidate: C, extra: string, cause: D): Promise<D[]>;
  /** Hears of each candidate that is given up, and may end the search by throwing. */
  onBacktrack(candidate: C, deadEnd: DeadEnd<D>): void;
}

/** Demands on one package that no version meets. */
export interface DeadEnd<D> {
  name: string;
  demands: D[];
}

export type Solution<D, C> = { chosen: Map<string, C>; demands: D[] } | { deadEnd: DeadEnd<D> };

/** `because` holds the packages whose chosen versions led to the demand. */
interface Edge<D> {
  demand: D;
  because: string[];
}

interface State<D, C> {
  chosen: Map<string, C>;
  edges: Edge<D>[];
  /** Each `name[extra]` whose dependencies are among the edges. */
  followed: Set<string>;
}

/** It will come about again until one of the `culprits` is given another version. */
interface Failure<D> {
  deadEnd: DeadEnd<D>;
  culprits: Set<string>;
}

const RESTART = "restart";

/**
 * Packages are decided in the order in which they are first demanded. When a version rules out an earlier choice, that
 * choice is put off and the search starts again, so that `app` gets its newest release and `lib` the newest that suits
 * it, and not the other way round. A failure jumps back over the choices that had no part in it.
 */
export async function solve<D extends Demand, C>(roots: D[], provider: Provider<D, C>): Promise<Solution<D, C>> {
  const deferrals: string[] = [];

  function nextName({ chosen, edges }: State<D, C>): string | undefined {
    const open = edges.map(({ demand }) => demand.name).filter((name) => !chosen.has(name));
    return open.sort((a, b) => deferrals.lastIndexOf(a) - deferrals.lastIndexOf(b))[0];
  }

  /** Adds the dependencies of all that is chosen, and stops at the first demand that rules out a choice. */
  async function follow({ chosen, edges, followed }: State<D, C>): Promise<Edge<D> | undefined> {
    for (const edge of edges) {
      const { demand, because } = edge;
      const candidate = chosen.get(demand.name);
      if (candidate === undefined) continue;
      if (!provider.meets(candidate, demand)) return edge;
      for (const extra of ["", ...demand.extras]) {
        if (followed.has(`${demand.name}[${extra}]`)) continue;
        followed.add(`${demand.name}[${extra}]`);
        const causes = extra ? [demand.name, ...because] : [demand.name];
        for (const it of await provider.dependencies(candidate, extra, demand)) {
          edges.push({ demand: it, because: causes });
        }
      }
    }
    return undefined;
  }

  function deadEndAt(name: string, { edges }: State<D, C>): DeadEnd<D> {
    return { name, demands: edges.flatMap(({ demand }) => (demand.name === name ? demand : [])) };
  }

  async function search(state: State<D, C>): Promise<State<D, C> | Failure<D> | typeof RESTART> {
    const clash = await follow(state);
    if (clash) {
      const { name } = clash.demand;
      if (deferrals.filter((it) => it === name).length >= MOST_DEFERRALS) {
        return { deadEnd: deadEndAt(name, state), culprits: new Set([name, ...clash.because]) };
      }
      deferrals.push(name);
      return RESTART;
    }

    const name = nextName(state);
    if (name === undefined) return state;
    const here = deadEndAt(name, state);
    const culprits = new Set(state.edges.flatMap(({ demand, because }) => (demand.name === name ? because : [])));
    let first: DeadEnd<D> | undefined;
    for await (const candidate of provider.candidates(name, here.demands)) {
      const chosen = new Map(state.chosen).set(name, candidate);
      const outcome = await search({ chosen, edges: [...state.edges], followed: new Set(state.followed) });
      if (outcome === RESTART || "chosen" in outcome || !outcome.culprits.delete(name)) return outcome;
      provider.onBacktrack(candidate, outcome.deadEnd);
      for (const culprit of outcome.culprits) culprits.add(culprit);
      first ??= outcome.deadEnd;
    }
    return { deadEnd: first ?? here, culprits };
  }

  for (;;) {
    const edges = roots.map((demand) => ({ demand, because: [] }));
    const outcome = await search({ chosen: new Map(), edges, followed: new Set() });
    if (outcome === RESTART) continue;
    return "chosen" in outcome ? { chosen: outcome.chosen, demands: outcome.edges.map((it) => it.demand) } : outcome;
  }
}
