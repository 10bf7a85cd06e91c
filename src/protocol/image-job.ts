import type { Wheel } from "./packages.js";

type Bytes = Uint8Array<ArrayBuffer>;

/** What workers/image-maker needs to make a shared image outside a browser. */
export interface ImageJob {
  /** The Python worker's. */
  script: string;
  core: Record<string, Bytes>;
  wheels: (Omit<Wheel, "data"> & { data: Bytes })[];
  /** Imported before the image is taken. */
  modules: string[];
}

/** The parts of one build of the library that go into its images. */
export interface PythonRuntime {
  build: string;
  /** The script of workers/image-maker. */
  maker: string;
  loadWorker(): Promise<{ default: string }>;
  core: { name: string; url: string }[];
}
