// What people keep here must open in every later release. Change the schema only by adding a step to `migrations`,
// and add a dump of the new version to tests/fixtures/playground.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { ContextInfo, Language } from "sandtab";
import type { Cell, Notebook } from "sandtab/notebook";
import { storageName } from "./storage-name.js";

/** What lists show of a notebook. */
export interface NotebookEntry {
  id: string;
  name: string;
  language: Language;
  workspace: string;
  /** Its .ipynb in the workspace. Its relative links and its code start in that file's folder. */
  path?: string;
  /** The notebook's revision and the file's digest when the two last agreed. */
  inStep?: { revision: number; digest: string };
  /** Where its cells last ran. */
  contextId?: string;
  /** The last of its contexts to be stopped. The context that the notebook makes next takes over its limits. */
  stoppedContext?: Pick<ContextInfo, "id" | "timeoutMs" | "memoryLimitMb">;
  updatedAt: number;
}

export interface NotebookRecord extends NotebookEntry {
  /** Counts the saves of its cells. */
  revision: number;
  cellIds: string[];
}

export type NotebookShell = Omit<Notebook, "cells">;

export interface Schema extends DBSchema {
  notebooks: { key: string; value: NotebookRecord };
  /** Apart from `notebooks`, because metadata can be megabytes and seldom changes. */
  shells: { key: string; value: NotebookShell };
  /** One record a cell, so that a keystroke costs one cell. */
  cells: {
    key: [notebookId: string, cellId: string];
    value: { notebookId: string; revision: number; cell: Cell };
    indexes: { byRevision: [notebookId: string, revision: number] };
  };
}

export type Database = IDBPDatabase<Schema>;

const migrations: ((database: Database) => void)[] = [
  (database) => {
    database.createObjectStore("notebooks", { keyPath: "id" });
    database.createObjectStore("shells");
    database
      .createObjectStore("cells", { keyPath: ["notebookId", "cell.id"] })
      .createIndex("byRevision", ["notebookId", "revision"]);
  },
];

let connection: Promise<Database> | undefined;

export function database(): Promise<Database> {
  connection ??= openDB<Schema>(storageName("sandtab-playground"), migrations.length, {
    upgrade(opened, oldVersion) {
      for (const migrate of migrations.slice(oldVersion)) migrate(opened);
    },
    blocking() {
      connection?.then((opened) => opened.close());
      connection = undefined;
    },
    terminated() {
      connection = undefined;
    },
  });
  return connection;
}
