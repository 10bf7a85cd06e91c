import type { Table, Tables } from "./records.js";

/** Keys are strings, and a prefix selects a range of them. Await nothing else inside one, or IndexedDB commits it. */
export interface Transaction {
  get<T extends Table>(table: T, key: string): Promise<Tables[T] | undefined>;
  /** In key order. */
  list<T extends Table>(table: T, prefix?: string, limit?: number): Promise<Tables[T][]>;
  keys(table: Table, prefix?: string, limit?: number): Promise<string[]>;
  put<T extends Table>(table: T, key: string, value: Tables[T]): Promise<void>;
  delete(table: Table, key: string): Promise<void>;
}

/**
 * Throws if this tab no longer owns the context on whose behalf it is writing, which undoes the transaction. The
 * transaction must include the table "contexts", and must call it before it changes that.
 */
export type Fence = (tx: Transaction) => Promise<void>;

/** Where a sandbox keeps things: IndexedDB, or memory when it does not persist. */
export interface Database {
  /** All or nothing. Resolves once committed. */
  transact<R>(tables: Table[], mode: "readonly" | "readwrite", work: (tx: Transaction) => Promise<R>): Promise<R>;
  close(): void;
}

export function isDiskFull(error: unknown): boolean {
  return (error as Error | null)?.name === "QuotaExceededError";
}
