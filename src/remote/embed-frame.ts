import { Timer } from "../async/timer.js";
import { conceal } from "../isolation/conceal.js";
import { SandboxError } from "../protocol/errors.js";
import { greeting, greetingSchema, PROTOCOL_VERSION } from "./messages.js";

export type EmbedTarget = string | URL | HTMLIFrameElement;

const LOAD_MS = 10_000;
/** embed.html listens before its load event, so only a busy machine makes it slow to answer after that. */
const ANSWER_MS = 3000;

/** The frame that holds embed.html: one that we add and remove, or the caller's own, which we leave as it is. */
export class EmbedFrame {
  readonly #element: HTMLIFrameElement;
  readonly #url: URL;
  readonly #isOurs: boolean;
  /** The window that answered. A frame that is moved gets a new one. */
  #window: Window | null = null;

  constructor(target: EmbedTarget) {
    const given = target instanceof HTMLIFrameElement ? target : undefined;
    this.#url = parseUrl(given ? given.src : target);
    this.#isOurs = !given;
    this.#element = given ?? document.createElement("iframe");
    if (given) return;
    this.#url.hash = "";
    this.#element.src = this.#url.href;
    conceal(this.#element);
    this.#element.dataset.sandtab = "embed";
    // Outside <body>, which client-side routers replace.
    document.documentElement.append(this.#element);
  }

  get isAttached(): boolean {
    return this.#element.contentWindow === this.#window;
  }

  failure(what: string): SandboxError {
    return new SandboxError("CONNECTION_FAILED", `The sandbox at ${this.#url.origin}${this.#url.pathname} ${what}`);
  }

  /** Gives a port to the embed. Only a page of the URL's origin can receive its other end. */
  async connect(): Promise<MessagePort> {
    const attempts = new Set<MessagePort>();
    const settled = new AbortController();
    let deadline: Timer | undefined;
    try {
      return await new Promise((resolve, reject) => {
        const advice = `Check that this is the URL of Sandtab's embed.html, that this page's Content-Security-Policy has "frame-src ${this.#url.origin}", and that the server lets it be framed.`;
        const greet = () => {
          const { port1, port2 } = new MessageChannel();
          const { contentWindow } = this.#element;
          attempts.add(port1);
          port1.onmessage = ({ data }) => {
            const version = greetingSchema.safeParse(data).data?.sandtab;
            if (version !== PROTOCOL_VERSION) {
              const versions = `speaks protocol ${version} and this library speaks ${PROTOCOL_VERSION}`;
              return reject(this.failure(`${versions}. Use the same version of Sandtab for both.`));
            }
            attempts.delete(port1);
            this.#window = contentWindow;
            resolve(port1);
          };
          contentWindow?.postMessage(greeting, this.#url.origin, [port2]);
        };
        const loaded = () => {
          deadline?.start(ANSWER_MS);
          greet();
        };
        deadline = new Timer(() => reject(this.failure(`did not answer. ${advice}`)));
        deadline.start(LOAD_MS);
        this.#element.addEventListener("load", loaded, { signal: settled.signal });
        // The caller's frame may have loaded already, and nothing tells us whether it has.
        if (!this.#isOurs) greet();
      });
    } catch (error) {
      this.remove();
      throw error;
    } finally {
      settled.abort();
      deadline?.cancel();
      for (const port of attempts) port.close();
    }
  }

  remove(): void {
    if (this.#isOurs) this.#element.remove();
  }
}

/** Only http and https: a `javascript:` URL would run in this page, and the rest have no origin to check. */
function parseUrl(target: unknown): URL {
  if (typeof target !== "string" && !(target instanceof URL)) {
    throw new SandboxError("INVALID_PARAMS", "target: expected the URL of embed.html, or an iframe that shows it");
  }
  const url = target && URL.canParse(target, document.baseURI) ? new URL(target, document.baseURI) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new SandboxError("CONNECTION_FAILED", `${JSON.stringify(target)} is not an http or https URL of embed.html`);
}
