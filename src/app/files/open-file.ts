import { signal } from "@preact/signals";
import { toEditorText, toFileText } from "../editor/line-ends.js";
import { keepVersion, VersionKeeper } from "../history/versions.js";
import { readBlob } from "../notebook/links.js";
import { notify } from "../notices/notices.js";
import { plainMessage } from "../notices/plain-words.js";
import { sandbox, unlessMissing } from "../sandbox/sandbox.js";
import { noteFilesChanged } from "../saving/copy-times.js";
import { coalesce } from "../storage/coalesce.js";
import { freePathIn } from "./free-path.js";
import { withFileLock } from "./notebook-file.js";

export const MOST_EDITABLE_BYTES = 10 * 2 ** 20;
const DELAY_MS = 300;

export const openFiles = signal<OpenFile[]>([]);

/** A workspace file on the page. Edits are saved by themselves, and changes made by code or other tabs show up. */
export class OpenFile {
  /** Text as an editor holds it, or a Blob when it cannot be edited. */
  readonly content = signal<string | Blob>();
  readonly isEdited = signal(false);
  readonly failure = signal<string>();
  /** Where someone else's version went, when it arrived during an edit. */
  readonly setAside = signal<string>();
  readonly versions = new VersionKeeper(() => this);
  #stored?: string | Blob;
  #timer?: ReturnType<typeof setTimeout>;
  readonly #unsubscribe;

  readonly sync = coalesce(async () => {
    try {
      await (this.isEdited.value ? withFileLock(() => this.#save()) : this.#load());
      this.failure.value = undefined;
    } catch (error) {
      this.failure.value = this.isEdited.value ? await this.#keepUnsaved(error) : plainMessage(error);
    }
  });

  constructor(
    readonly workspace: string,
    /** It changes when the file is moved, in any tab. */
    public path: string,
  ) {
    this.#unsubscribe = sandbox.on("files", (change) => {
      if (change.workspace === workspace && change.paths.includes(this.path) && !this.isEdited.value) this.sync();
    });
    openFiles.value = [...openFiles.peek(), this];
    this.sync();
  }

  /** As the file is to hold it. */
  get text(): string | undefined {
    const content = this.content.value;
    return typeof content === "string" ? toFileText(content, this.#stored as string) : undefined;
  }

  /** Puts back an earlier version, to the byte. What it replaces becomes a version too. */
  async restore(text: string): Promise<void> {
    await this.sync();
    await this.versions.flush();
    const files = sandbox.files(this.workspace);
    await withFileLock(async () => {
      const present = await files.readBlob(this.path).catch(unlessMissing);
      if (present) await keepVersion(this, present);
      await files.write(this.path, text);
    });
    noteFilesChanged(this.workspace);
    this.isEdited.value = false;
    await this.sync();
  }

  edit(text: string): void {
    if (text === this.content.value) return;
    this.content.value = text;
    this.isEdited.value = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.sync, DELAY_MS);
  }

  async close(): Promise<void> {
    this.#unsubscribe();
    clearTimeout(this.#timer);
    if (this.isEdited.value) await this.sync();
    if (this.isEdited.value) notify({ text: `${this.path}: ${this.failure.value}`, isError: true });
    await this.versions.flush();
    openFiles.value = openFiles.value.filter((file) => file !== this);
  }

  /** A folder on disk may be out of reach for longer than this page is open. Gives what to tell the person. */
  #keepUnsaved(error: unknown): Promise<string> {
    const message = `Your edits are not saved. ${plainMessage(error)}`;
    return keepVersion(this, this.text ?? "").then(
      () => `${message} They are in the file's history.`,
      () => message,
    );
  }

  async #decode(blob: Blob): Promise<string | Blob> {
    if (blob.size > MOST_EDITABLE_BYTES || blob.type.startsWith("image/")) return blob;
    const bytes = await blob.arrayBuffer();
    try {
      return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    } catch {
      return blob;
    }
  }

  async #load(): Promise<void> {
    const stored = await this.#decode(await readBlob(this.workspace, this.path));
    if (this.isEdited.value) return;
    this.#stored = stored;
    this.content.value = typeof stored === "string" ? toEditorText(stored) : stored;
  }

  async #save(): Promise<void> {
    const files = sandbox.files(this.workspace);
    const { path } = this;
    const blob = await files.readBlob(path).catch(unlessMissing);
    const theirs = blob && (await this.#decode(blob));
    // News of a move can arrive a moment after the move itself.
    if (path !== this.path) return this.#save();
    const edited = this.content.value as string;
    const mine = toFileText(edited, this.#stored as string);
    if (theirs !== undefined && theirs !== this.#stored && theirs !== mine) {
      const aside = await freePathIn(files, this.path);
      await files.write(aside, theirs);
      this.setAside.value = aside;
    }
    await files.write(this.path, mine);
    const before = this.#stored as string;
    this.versions.noteChange(
      () => before,
      () => mine,
    );
    noteFilesChanged(this.workspace);
    this.#stored = mine;
    this.isEdited.value = this.content.value !== edited;
  }
}
